import { defineConfig } from "countersign";
import { support } from "./support/agent";

export default defineConfig({
  agents: { support },
});
