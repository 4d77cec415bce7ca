import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** Takes webhooks on loopback. `answer` gives the status, and may wait first. */
export async function startReceiver() {
  const receiver = { requests: [], answer: (_request) => 200 };
  const server = createServer(async (request, response) => {
    const received = { path: request.url, headers: request.headers, body: await text(request) };
    receiver.requests.push(received);
    response.writeHead(await receiver.answer(received), { location: "/elsewhere" }).end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return Object.assign(receiver, {
    url: `http://127.0.0.1:${server.address().port}`,
    at: (path) => receiver.requests.filter((request) => request.path === path),
    close() {
      server.closeAllConnections();
      server.close();
    },
  });
}
