import { PrismaPg } from "@prisma/adapter-pg";
import pg from "pg";

type Adapter = Awaited<ReturnType<PrismaPg["connect"]>>;
type Query = Parameters<Adapter["queryRaw"]>[0];
type Parsers = { getTypeParser(oid: number, format?: string): unknown };

const { TIMESTAMPTZ } = pg.types.builtins;
const toDate: (text: string) => Date = pg.types.getTypeParser(TIMESTAMPTZ);
const toIso = (text: string): string => toDate(text).toISOString();

/** What `PrismaPg` and its transactions have in common, which their types keep private. */
type Queryable = {
  client: { query(config: { types: Parsers }): unknown };
  performIO(query: Query): Promise<unknown>;
};

/** Prisma's adapter drops the offset of each time that it writes or reads, as if every session were in UTC. */
function keepOffsets(target: object): void {
  const queryable = target as Queryable;
  const { client, performIO } = queryable;
  const reading = Object.create(queryable, {
    client: {
      value: {
        query: ({ types, ...config }: { types: Parsers }) =>
          client.query({
            ...config,
            types: {
              getTypeParser: (oid, format) =>
                oid === TIMESTAMPTZ ? toIso : types.getTypeParser(oid, format),
            },
          }),
      },
    },
  });
  queryable.performIO = ({ sql, args, argTypes }) => {
    const written = (value: unknown): unknown =>
      Array.isArray(value) ? value.map(written) : value && new Date(value as string).toISOString();
    const isTime = (i: number): boolean => argTypes[i]?.scalarType === "datetime" || args[i] instanceof Date;
    return performIO.call(reading, {
      sql,
      args: args.map((value, i) => (isTime(i) ? written(value) : value)),
      argTypes: argTypes.map((type, i) => (isTime(i) ? { ...type, scalarType: "string" as const } : type)),
    });
  };
}

/** `opening` is run at the start of each transaction. */
export function prismaAdapter(pool: pg.Pool, schema: string, opening?: string): PrismaPg {
  const factory = new PrismaPg(pool, { schema });
  const connect = factory.connect.bind(factory);
  factory.connect = async () => {
    const adapter = await connect();
    const start = adapter.startTransaction.bind(adapter);
    keepOffsets(adapter);
    adapter.startTransaction = async (level) => {
      const tx = await start(level);
      keepOffsets(tx);
      // If this fails, so does the transaction's next statement, and Prisma then ends it.
      if (opening) await tx.executeRaw({ sql: opening, args: [], argTypes: [] }).catch(() => {});
      return tx;
    };
    return adapter;
  };
  return factory;
}
