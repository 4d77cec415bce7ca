import { once } from "node:events";
import { errorMessage } from "@/lib/domain/errors";
import { redact } from "@/lib/infra/redact";
import { type BuildOptions, buildAgent } from "../build/build-agent";
import type { AgentConfig, DeclaredSubagent } from "../config";
import type { LoadedAgent } from "../registry";
import { addRules } from "../rules/rules";
import { checkServerConfig } from "./check-server-config";
import { McpConnection } from "./mcp-connection";
import { isDeclared, serverId, withMcpTools } from "./with-mcp-tools";

/** Agents that are given the same object for a server share its process. */
export type ConnectionPool = Map<object, McpConnection>;

function connectionsOf(
  holder: Pick<DeclaredSubagent, "mcpServers" | "subagents">,
  [agent, ...path]: string[],
  pool: ConnectionPool,
): [string, McpConnection][] {
  const owner = `the agent ${[agent, ...path].join(" > ")}`;
  const own = Object.entries(holder.mcpServers ?? {}).map(([name, config]): [string, McpConnection] => {
    checkServerConfig(config, name, owner);
    addRules(new Map(), { [`the MCP server ${name}`]: config.interruptOn ?? true }, owner);
    const connection = pool.get(config) ?? new McpConnection(name, config);
    pool.set(config, connection);
    return [serverId(path, name), connection];
  });
  const subagents = holder.subagents?.filter(isDeclared) ?? [];
  return [...own, ...subagents.flatMap((one) => connectionsOf(one, [agent ?? "", ...path, one.name], pool))];
}

/** An agent that is built again whenever its servers' tools change, and that runs only while all are up. */
export async function buildMcpAgent(
  name: string,
  config: AgentConfig,
  options: BuildOptions,
  pool: ConnectionPool,
): Promise<LoadedAgent> {
  const servers = new Map(connectionsOf(config, [name], pool));
  const connections = [...servers.values()];
  // This one never runs. It finds at start-up all that is wrong with the config but for its rules' names.
  let latest = await buildAgent(name, config, { ...options, lacksTools: true });
  let building: { lists: unknown[]; agent: Promise<LoadedAgent> } | undefined;

  function current(): Promise<LoadedAgent> | undefined {
    const lists = connections.map(({ tools }) => tools);
    if (lists.includes(undefined)) return;
    if (building?.lists.every((list, i) => list === lists[i])) return building.agent;
    const build = async (): Promise<LoadedAgent> => {
      latest = await buildAgent(name, await withMcpTools(config, servers), { ...options, notice() {} });
      return latest;
    };
    building = { lists, agent: build() };
    return building.agent;
  }

  return {
    view: latest.view,
    servers,
    channels: () => latest.channels(),
    findTool: (subagentPath, tool) => latest.findTool(subagentPath, tool),
    rulesIn: async (subagentPath) => (await current()?.catch(() => undefined))?.rulesIn(subagentPath),
    context: latest.context,
    async inspect() {
      const away = connections.find(({ state }) => state !== "connected")?.whyUnavailable() ?? null;
      try {
        return { outline: (await (await current())?.inspect())?.outline ?? null, unavailable: away };
      } catch (error) {
        return { outline: null, unavailable: redact(errorMessage(error)) };
      }
    },
    async run(request) {
      const isOver = AbortSignal.any([request.abort.signal, request.drain]);
      const ended = new AbortController();
      let agent: LoadedAgent | undefined;
      try {
        const ready = Promise.all(connections.map((connection) => connection.client())).then(current);
        const overtaken = isOver.aborted || once(isOver, "abort", { signal: ended.signal });
        agent = await Promise.race([ready, Promise.resolve(overtaken).then(() => undefined)]);
      } catch (error) {
        return { type: "failed", error: errorMessage(error) };
      } finally {
        ended.abort();
      }
      return agent ? agent.run(request) : { type: "yielded" };
    },
  };
}
