import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import type { StdioServer } from "./server-config";

/**
 * Sits between the app and a server, and ends the server's whole process group when its own input closes.
 * That happens even if the app is killed, and reaches what `npx` or a shell started. It ignores Ctrl-C, so
 * that a call in progress can finish while the app shuts down.
 */
const SUPERVISOR = `
const [command, ...args] = process.argv.slice(1);
const server = require("node:child_process").spawn(command, args, { detached: true, stdio: ["pipe", 1, 2] });
const signal = (name) => { try { process.kill(-server.pid, name); } catch {} };
const stop = () => { setTimeout(signal, 200, "SIGTERM"); setTimeout(signal, 1500, "SIGKILL"); };
server.on("error", (error) => { console.error(command + " could not be started (" + error.code + ")"); process.exit(1); });
server.on("exit", (code) => { signal("SIGKILL"); process.exit(code ?? 1); });
server.stdin.on("error", () => {});
process.stdin.on("close", stop).on("data", (data) => server.stdin.write(data)).on("end", () => server.stdin.end());
process.on("SIGINT", () => {}).on("SIGHUP", stop).on("SIGTERM", stop);
`;

export function stdioTransport(
  { command, args = [], env = {}, cwd }: StdioServer,
  onStderr: (text: string) => void,
): StdioClientTransport {
  const hasProcessGroups = process.platform !== "win32";
  const transport = new StdioClientTransport({
    ...(hasProcessGroups
      ? {
          command: process.execPath,
          args: ["--input-type=commonjs", "-e", SUPERVISOR, "--", command, ...args],
        }
      : { command, args }),
    env: Object.fromEntries(
      Object.entries(env).filter((entry): entry is [string, string] => entry[1] !== undefined),
    ),
    cwd,
    stderr: "pipe",
  });
  transport.stderr?.on("data", (data) => onStderr(String(data)));
  return transport;
}
