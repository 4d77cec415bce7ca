import { type Logger, pino } from "pino";
import { processWide } from "./process-wide";

export const log: Logger = processWide<Logger>("log").getOrCreate(() =>
  pino(
    { level: "warn", base: { pid: process.pid }, formatters: { level: (level) => ({ level }) } },
    process.stderr,
  ),
);
