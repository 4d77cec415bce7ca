import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { assistant } from "@/examples/assistant/agent";
import { travel } from "@/examples/travel/agent";
import { getFile, getState } from "@/lib/server/steps/read-state";
import { createThread } from "@/lib/server/threads/messages";
import { MOCK_MODEL, startBedrockMock } from "../bedrock-mock/bedrock-mock";
import { playConfig } from "../bedrock-mock/play-demo";
import { useApp } from "../harness/app";
import { decideNext, pendingOf, settled, stepsOf } from "../harness/drive";
import { member, otherMember } from "../harness/people";
import { scratchFolder } from "../harness/scratch";

const app = useApp();
const config = { agents: { travel, assistant } };

const replyOf = async (threadId) => (await stepsOf(threadId)).at(-1).text;

describe.each([
  ["the demo model", "", member],
  ["Bedrock", MOCK_MODEL, otherMember],
])("on %s", (_name, model, person) => {
  let mock = null;
  let folder = "";
  beforeAll(async () => {
    folder = scratchFolder();
    mock = await startBedrockMock(playConfig(config));
    for (const [name, value] of Object.entries({ ...mock.env, COUNTERSIGN_DATA_DIR: folder }))
      vi.stubEnv(name, value);
    await app.startWith(config, { COUNTERSIGN_MODEL: model });
    expect(app.notices).toEqual([]);
  });
  afterAll(async () => {
    await mock.close();
    vi.unstubAllEnvs();
    expect([mock.refusals, mock.requests.length > 0]).toEqual([[], model !== ""]);
  });

  async function ask(agent, message, attachments = []) {
    const { id } = await createThread(person, { agent, message, attachments });
    await settled(id);
    return id;
  }

  function recorded(kind) {
    const path = join(folder, "examples", kind);
    return readdirSync(path).map((name) => JSON.parse(readFileSync(join(path, name), "utf8")));
  }

  test("travel does what each of its suggestions asks", async () => {
    const [book, lookUp, find] = travel.suggestions;
    const id = await ask("travel", book);
    const [first, second] = await pendingOf(id);
    expect([first.summary, second.batchId]).toEqual([
      expect.stringMatching(/^Book .*: 3 nights from \d+-04-0[36] for \$/),
      first.batchId,
    ]);
    await decideNext(id, { type: "edit", args: { ...first.currentArgs, nights: 2 } });
    await decideNext(id, { type: "reject", message: "Over the travel budget" });
    expect(recorded("bookings")).toMatchObject([{ hotel: first.currentArgs.hotel, nights: 2 }]);
    expect(await replyOf(id)).toContain("is booked for 2 nights");
    expect(await replyOf(id)).toContain("is not booked. A reviewer rejected it: Over the travel budget");

    const steps = await stepsOf(await ask("travel", lookUp));
    expect(steps.map(({ kind }) => kind)).toEqual(["user", "model", "tool", "tool", "tool", "model"]);
    expect(steps.at(-1).text).toMatch(/Tokyo: clear.*Kyoto: light rain.*75,000 JPY/s);
    expect(await replyOf(await ask("travel", find))).toContain("Blue Tile Rooms");
  });

  test("assistant does what each of its suggestions asks", async () => {
    const [report, email, remember, recall] = assistant.suggestions;
    const threadId = await ask("assistant", report);
    for (const [tool, subagentPath] of [
      ["execute", []],
      ["read_file", ["file-manager"]],
      ["write_file", ["file-manager"]],
    ]) {
      expect(await pendingOf(threadId)).toMatchObject([{ tool, subagentPath }]);
      await decideNext(threadId);
    }
    const [{ currentArgs }] = await pendingOf(threadId);
    expect(currentArgs.to).toHaveLength(4);
    await decideNext(threadId, { type: "edit", args: { ...currentArgs, to: ["finance@example.com"] } });
    expect(recorded("outbox")).toMatchObject([
      { to: ["finance@example.com"], body: expect.stringContaining("Travel: $541.50") },
    ]);
    expect(await replyOf(threadId)).toContain("It went to `finance@example.com`.");
    expect((await getFile(person, { threadId, path: "/reports/expenses.md" })).parts[0]).toContain(
      "| Meals | 140.65 |",
    );
    expect((await getState(person, { threadId })).todos.map(({ status }) => status)).toEqual(
      Array(4).fill("completed"),
    );

    const notice = await ask("assistant", email);
    expect((await pendingOf(notice))[0].summary).toContain("The office is closed on Friday");
    await decideNext(notice, "reject");
    expect([await replyOf(notice), recorded("outbox").length]).toEqual([
      expect.stringContaining("not sent"),
      1,
    ]);

    await ask("assistant", remember);
    expect(await replyOf(await ask("assistant", recall))).toMatch(/:\n\n- I like short emails\.$/);
  });

  test("assistant reads attachments of any kind", async () => {
    const files = {
      "a.csv": "612c62",
      "b.png": "89504e470d0a1a0a00",
      "c.pdf": "255044462d312e34",
      "d.zip": "504b030400ff",
      e: "",
    };
    const attachments = Object.entries(files).map(([name, hex]) => ({
      name,
      data: Buffer.from(hex, "hex").toString("base64"),
    }));
    expect(await replyOf(await ask("assistant", "Look", attachments))).toContain("csv\na,b\n");
  });
});
