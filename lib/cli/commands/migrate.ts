import { readSettings } from "@/lib/infra/settings";
import type { Closers } from "../closers";
import { openDatabase } from "../open-database";

export async function migrate(_flags: object, closers: Closers): Promise<void> {
  await openDatabase(readSettings(process.env), closers);
  console.log("The database is up to date.");
}
