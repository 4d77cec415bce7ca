import { connect as connectTcp, isIP, type Socket } from "node:net";
import { connect as connectTls } from "node:tls";

/** A model may think for minutes and send nothing. LangChain would give up after one, and the SDK after five. */
export const SILENCE_MS = 15 * 60_000;
/** A NAT gateway forgets a connection that has been quiet for 350 seconds. */
const PROBE_MS = 30_000;

function createConnection({ protocol, hostname, port }: URL): Socket {
  const host = hostname.replace(/^\[|]$/g, "");
  const servername = isIP(host) ? undefined : host;
  const socket =
    protocol === "https:"
      ? connectTls({ host, port: Number(port || 443), servername, ALPNProtocols: ["h2"] })
      : connectTcp({ host, port: Number(port || 80) });
  return socket.setKeepAlive(true, PROBE_MS);
}

/** One call at a time on a connection, as the SDK has it, but the next call finds the connection open. */
export const CONNECTIONS = {
  maxConcurrentStreams: 1,
  sessionTimeout: SILENCE_MS,
  nodeHttp2ConnectOptions: { createConnection },
};
