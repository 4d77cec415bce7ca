import type { FetchLike } from "@modelcontextprotocol/client";

type Dispatcher = { dispatch(options: object, handler: object): boolean };

/** Where Node's `fetch` keeps its connections, and where a proxy that the config has set up is found. */
const GLOBAL = Symbol.for(
  `undici.globalDispatcher.${Number.parseInt(process.versions.undici ?? "", 10) >= 8 ? 2 : 1}`,
);

const dispatcher: Dispatcher = {
  dispatch: (options, handler) =>
    (Reflect.get(globalThis, GLOBAL) as Dispatcher).dispatch(
      { ...options, headersTimeout: 0, bodyTimeout: 0 },
      handler,
    ),
};

/** Node's own gives up after 300 seconds of silence. With this, only a request's own timeout counts. */
export const patientFetch: FetchLike = (url, init) => fetch(url, { ...init, dispatcher } as RequestInit);
