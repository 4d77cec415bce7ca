import { errorMessage, StartupError } from "@/lib/domain/errors";
import { type BuildOptions, buildAgent } from "./build/build-agent";
import type { Config } from "./config";
import type { LoadedAgent } from "./registry";

export async function loadAgents(config: Config, options: BuildOptions): Promise<Map<string, LoadedAgent>> {
  const loaded = new Map<string, LoadedAgent>();
  for (const [name, agent] of Object.entries(config.agents)) {
    try {
      loaded.set(name, await buildAgent(name, agent, options));
    } catch (error) {
      if (error instanceof StartupError) throw error;
      throw new StartupError(
        `The agent ${name} could not be built (${errorMessage(error)}): correct its config.`,
      );
    }
  }
  return loaded;
}
