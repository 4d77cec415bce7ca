import { type Logger, pino } from "pino";
import { processWide } from "./process-wide";
import { redact } from "./redact";

export const log: Logger = processWide<Logger>("log").getOrCreate(() =>
  pino(
    {
      level: "warn",
      base: { pid: process.pid },
      formatters: { level: (level) => ({ level }) },
      hooks: { streamWrite: redact },
    },
    process.stderr,
  ),
);
