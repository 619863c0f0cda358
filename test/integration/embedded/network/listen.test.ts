import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { startHttpAgent } from "../../../fakes/http-agent.ts";
import { httpConfig, play, serving } from "../../../support/hosts.ts";
import { freePort } from "../../../support/server.ts";

/** A plain node:http server closes a connection that has been idle for 5 s, within a second more. */
const IDLE_MS = 7000;

/** Posts twice on one connection, with a pause between. Gives the status of each answer, or "closed". */
async function postTwice(address) {
  const { host, hostname, port, pathname } = new URL(address);
  const socket = connect(Number(port), hostname).setEncoding("utf8");
  const closed = once(socket, "close").then(() => "closed");
  const post = () => {
    const headers = `host: ${host}\r\ncontent-type: application/json\r\ncontent-length: 2`;
    if (socket.writable) socket.write(`POST ${pathname} HTTP/1.1\r\n${headers}\r\n\r\n{}`);
    return Promise.race([closed, once(socket, "data").then(([answer]) => answer.split(" ")[1])]);
  };
  const first = await post();
  await sleep(IDLE_MS);
  const second = await post();
  socket.destroy();
  return [first, second];
}

test("an agent's connections for mocked tools and for spans stay open while it waits for its model", async () => {
  const port = await freePort();
  let statuses = [];
  const agent = await serving(
    startHttpAgent(async ({ tools_url }) => {
      statuses = await Promise.all([`${tools_url}/find`, `http://127.0.0.1:${port}/v1/traces`].map(postTwice));
      return { reply: "ok" };
    }),
  );
  await play({
    "tableread.yaml": httpConfig(agent.url, { traces: true, traces_port: port, traces_wait_seconds: 0.05 }),
    "scenarios/a.yaml":
      "{ scenario: a, fixtures: { tools: { find: { returns: 1 } } }, script: [hi], assertions: none }",
  });
  expect(statuses).toEqual([
    ["200", "200"],
    ["200", "200"],
  ]);
});
