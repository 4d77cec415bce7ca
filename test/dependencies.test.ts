import { readFileSync } from "node:fs";
import { expect, test } from "vitest";

const read = (file) => JSON.parse(readFileSync(file, "utf8"));

test("every package of the AWS SDK is pinned, since later releases drop Node 20 and no lockfile reaches an install", () => {
  const isAws = ([name]) => /@(aws|aws-sdk|smithy)\//.test(name);
  const locked = Object.entries(read("package-lock.json").packages).filter(isAws);
  expect(Object.entries(read("package.json").dependencies).filter(isAws).sort()).toEqual(
    locked.map(([path, { version }]) => [path.replace("node_modules/", ""), version]).sort(),
  );
});
