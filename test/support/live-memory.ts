import { once } from "node:events";
import { WebSocket } from "ws";

/** The megabytes that the Worker's isolate still holds after a collection. Locally, all of its objects share that one. */
export async function liveMegabytes({ miniflare }) {
  const socket = new WebSocket(new URL("/core:user:tableread", await miniflare.getInspectorURL()));
  await once(socket, "open");
  let sent = 0;
  const ask = (method) =>
    new Promise((resolve, reject) => {
      const id = ++sent;
      socket.on("message", (data) => {
        const answer = JSON.parse(data);
        if (answer.id === id) answer.error ? reject(new Error(answer.error.message)) : resolve(answer.result);
      });
      socket.send(JSON.stringify({ id, method }));
    });
  try {
    // A snapshot begins with a full collection.
    await ask("HeapProfiler.takeHeapSnapshot");
    const { usedSize, backingStorageSize } = await ask("Runtime.getHeapUsage");
    return (usedSize + backingStorageSize) / 2 ** 20;
  } finally {
    socket.close();
  }
}
