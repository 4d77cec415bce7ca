import { defineConfig } from "countersign";
import { analyst } from "./analyst/agent";
import { support } from "./support/agent";
import { tips } from "./tips/agent";

export default defineConfig({
  agents: { support, analyst, tips },
});
