import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { StartupError } from "@/lib/domain/errors";

type Holder = { pid: number; socket: string };

async function answers(socket: string): Promise<boolean> {
  const connection = connect(socket);
  try {
    await once(connection, "connect");
    return true;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return code !== "ECONNREFUSED" && code !== "ENOENT";
  } finally {
    connection.destroy();
  }
}

function readHolder(file: string): Holder | undefined {
  try {
    return JSON.parse(readFileSync(file, "utf8"));
  } catch {
    return undefined;
  }
}

/** The socket of the process that has the folder, if one has. */
export async function holdersSocket(dataDir: string): Promise<string | undefined> {
  const claims = join(dataDir, "locks");
  for (const name of existsSync(claims) ? readdirSync(claims) : []) {
    const socket = readHolder(join(claims, name))?.socket;
    if (socket && (await answers(socket))) return socket;
  }
}

/**
 * Takes the folder for this process, which must already listen on `socket`. A claim counts only while its
 * socket answers, so a killed process leaves no lock and a reused process id fools nobody. Each process
 * files its claim before it looks at the others, so two that start together cannot both win.
 */
export async function lockFolder(dataDir: string, socket: string): Promise<() => void> {
  const claims = join(dataDir, "locks");
  const mine = join(claims, randomBytes(8).toString("hex"));
  const release = (): void => rmSync(mine, { force: true });
  mkdirSync(claims, { recursive: true });
  writeFileSync(mine, JSON.stringify({ pid: process.pid, socket } satisfies Holder));

  for (const file of readdirSync(claims).map((name) => join(claims, name))) {
    const holder = file === mine ? undefined : readHolder(file);
    if (!holder) continue;
    if (holder.socket !== socket && (await answers(holder.socket))) {
      release();
      throw new StartupError(
        `The data folder ${dataDir} is in use by process ${holder.pid}: ` +
          "stop that Countersign, or set COUNTERSIGN_DATA_DIR to another folder.",
      );
    }
    rmSync(file, { force: true });
    rmSync(holder.socket, { force: true });
  }
  return release;
}
