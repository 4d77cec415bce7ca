import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { errorMessage, StartupError } from "@/lib/domain/errors";
import { newId } from "./hash";

/** One way to the database. A pooler may give each transaction another session. */
export type Route = { url: string; isPooled: boolean };

export type Routes = {
  main: Route;
  /** For what needs a session of its own: listening, and the lock on migrations. */
  session: Route;
  /** Where the tables are, or will be made. */
  schema: string;
};

const DIRECT = "COUNTERSIGN_DIRECT_DATABASE_URL";
const NOTICE_WAIT_MS = 3_000;

/** Matched against "code message", in order. */
const ADVICE: [RegExp, (variable: string) => string][] = [
  [/ALTNAME/, (variable) => `in ${variable}, use the host name that its certificate is for`],
  [/CERT_HAS_EXPIRED|CERT_NOT_YET_VALID/, () => "renew its certificate, or correct this machine's clock"],
  [
    /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY)/,
    (variable) =>
      `add sslmode=verify-full&sslrootcert=FILE to ${variable}, where FILE has its authority's certificate, such as RDS's global-bundle.pem`,
  ],
  [
    /no encryption|SSL off|(SSL|TLS).* required|connection is insecure/i,
    (variable) => `add sslmode=verify-full to ${variable}`,
  ],
  [/does not support SSL/, (variable) => `turn on its TLS, or take sslmode out of ${variable}`],
  [
    /unsupported startup parameter/,
    (variable) => `take that parameter out of ${variable}, and set it with ALTER ROLE`,
  ],
];

async function open(url: string, variable: string): Promise<pg.Client> {
  let client: pg.Client;
  try {
    client = new pg.Client({ connectionString: url, connectionTimeoutMillis: 5_000 });
  } catch (error) {
    const { path } = error as NodeJS.ErrnoException;
    throw new StartupError(
      path
        ? `${variable} names the file ${path}, which cannot be read: correct its path.`
        : `${variable} cannot be read: percent-encode special characters in its password.`,
    );
  }
  try {
    await client.on("error", () => {}).connect();
    return client;
  } catch (error) {
    await client.end();
    const said = `${(error as NodeJS.ErrnoException).code} ${errorMessage(error)}`;
    const otherwise =
      variable === DIRECT
        ? `start it, or correct ${DIRECT}`
        : "start it, correct DATABASE_URL, or unset that to use the embedded database";
    const advice = ADVICE.find(([pattern]) => pattern.test(said))?.[1](variable) ?? otherwise;
    throw new StartupError(
      `Postgres at ${client.host}:${client.port} did not accept a connection (${errorMessage(error)}): ${advice}.`,
    );
  }
}

/** A pooler greets a client with a process id of its own making. */
async function isPooled(client: pg.Client): Promise<boolean> {
  const { rows } = await client.query("SELECT pg_backend_pid() AS id");
  return rows[0].id !== (client as pg.Client & { processID?: number }).processID;
}

async function hears(listener: pg.Client, sender: pg.Client): Promise<boolean> {
  const channel = `probe_${newId()}`;
  const heard = new Promise<true>((resolve) => listener.once("notification", () => resolve(true)));
  await listener.query(`LISTEN ${channel}`);
  await sender.query(`NOTIFY ${channel}`);
  const result = await Promise.race([heard, sleep(NOTICE_WAIT_MS, false, { ref: false })]);
  await listener.query(`UNLISTEN ${channel}`);
  return result;
}

/** Tables are found by the search path. `?schema=` is Prisma's own, and Postgres never sees it. */
async function schemaOf(client: pg.Client, url: string): Promise<string> {
  const asked = new URLSearchParams(url.split("?")[1]).get("schema");
  const { rows } = await client.query<{ used: string | null; first: string | null }>(
    `SELECT current_schema() AS first, (SELECT nspname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
       WHERE c.oid = to_regclass('_prisma_migrations')) AS used`,
  );
  const { used, first } = rows[0] ?? {};
  if (used && used !== first) {
    throw new StartupError(
      `Countersign's tables are in the schema ${used}, but ${first} comes before it: put ${used} first in the user's search_path.`,
    );
  }
  if (!used && (!first || (asked && asked !== first))) {
    throw new StartupError(
      `The schema ${asked ?? "for Countersign's tables"} is not first in the user's search_path: create it, and run ALTER ROLE CURRENT_USER SET search_path = ${asked ?? "NAME"}.`,
    );
  }
  return first as string;
}

/** Finds out what is behind the URLs, and says what to set if they cannot work. */
export async function reachDatabase(url: string, directUrl: string | undefined): Promise<Routes> {
  const client = await open(url, "DATABASE_URL");
  let listener: pg.Client | undefined;
  try {
    const main = { url, isPooled: await isPooled(client) };
    const schema = await schemaOf(client, url);
    if (!main.isPooled && !directUrl) return { main, session: main, schema };
    listener = await open(directUrl ?? url, directUrl ? DIRECT : "DATABASE_URL");
    if (!(await hears(listener, client))) {
      throw new StartupError(
        directUrl
          ? `${DIRECT} hears nothing that is sent through DATABASE_URL: give it the same database, with no pooler in between.`
          : `DATABASE_URL leads to a pooler that does not keep sessions: set ${DIRECT} to the database's own address as well.`,
      );
    }
    if ((await schemaOf(listener, url)) !== schema)
      throw new StartupError(`${DIRECT} has another search_path than DATABASE_URL: give both the same user.`);
    return { main, session: { url: directUrl ?? url, isPooled: await isPooled(listener) }, schema };
  } finally {
    await Promise.all([client.end(), listener?.end()]);
  }
}
