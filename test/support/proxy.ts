import { once } from "node:events";
import { connect, createServer } from "node:net";

/** A TCP proxy on loopback that can cut the WebSockets that pass through it, and refuse new ones. */
export async function startProxy(target: string) {
  const all = new Set();
  const webSockets = new Set();
  const proxy = { url: "", refusing: false, opened: 0, cut, close };
  const server = createServer((socket) => {
    const upstream = connect(Number(new URL(target).port), "127.0.0.1");
    all.add(socket);
    for (const end of [socket, upstream]) {
      end.on("error", () => {}).on("close", () => [socket, upstream].map((each) => each.destroy()));
    }
    socket.once("data", (head) => {
      if (/^upgrade: websocket/im.test(head.toString())) {
        if (proxy.refusing) return socket.destroy();
        webSockets.add(socket);
        proxy.opened++;
      }
      upstream.write(head);
      socket.pipe(upstream).pipe(socket);
    });
  });
  function cut() {
    for (const socket of webSockets) socket.destroy();
    webSockets.clear();
  }
  function close() {
    for (const socket of all) socket.destroy();
    server.close();
  }
  await once(server.listen(0, "127.0.0.1"), "listening");
  proxy.url = `http://127.0.0.1:${server.address().port}`;
  return proxy;
}
