import { buffer } from "node:stream/consumers";
import { expect, test } from "vitest";
import { startModel } from "../../../fakes/model.ts";
import { problemsOf } from "../../../support/compile.ts";
import { httpConfig, onBothHosts, serving } from "../../../support/hosts.ts";
import { oneTrial } from "../../../support/one-trial.ts";
import { listen, sendJson } from "../../../support/server.ts";

const FORM = { "Content-Type": "application/x-www-form-urlencoded; charset=UTF-8" };
const SAID = 'Zoë & I <3 "1+1=2"';

/** Answers every request, and keeps each as a `Response`, which can parse a form. */
async function recorder() {
  const sent = {};
  const { url } = await serving(
    listen(async (request, response) => {
      const headers = { "content-type": request.headers["content-type"] };
      sent[request.url] = new Response(await buffer(request), { headers });
      sendJson(response, 200, { reply: "ok", token: "a&b=c" });
    }),
  );
  return { url, sent, fields: async (path) => [...(await sent[path].formData())] };
}

onBothHosts("a request's body", (host) => {
  async function sentBy(keys, step = SAID, files = {}) {
    const server = await recorder();
    const agent = { type: "http", url: server.url, ...keys(server.url) };
    const trial = await oneTrial(agent, { trials: 1, script: [step] }, { host, files });
    expect(trial.status).toBe("passed");
    return server;
  }

  test("is a form in a turn, a setup and a teardown", async () => {
    const { fields } = await sentBy((url) => ({
      headers: FORM,
      request: { Body: "{{message}}", turn: "{{turn}}", tags: ["a", "b"], input: "{{input}}", more: { a: 1 } },
      setup: { url: `${url}/in`, request: { grant_type: "client_credentials" }, response: { token: "$.token" } },
      teardown: { url: `${url}/out`, request: "token={{session.token}}&all=1" },
    }));
    expect(await fields("/")).toEqual([
      ["Body", SAID],
      ["turn", "1"],
      ["tags", "a"],
      ["tags", "b"],
      ["more", '{"a":1}'],
    ]);
    expect(await fields("/in")).toEqual([["grant_type", "client_credentials"]]);
    expect(Object.fromEntries(await fields("/out"))).toEqual({ token: "a&b=c", all: "1" });
  });

  test("is multipart, with attachments as files", async () => {
    const request = { text: "{{message}}", file: "{{attachments}}" };
    const keys = () => ({ headers: { "content-type": "multipart/form-data" }, request });
    const image = Uint8Array.of(0x89, 0x50, 0xff, 0);
    const { fields } = await sentBy(keys, { caller: SAID, attach: "a.png" }, { "scenarios/a.png": image });
    const { text, file } = Object.fromEntries(await fields("/"));
    expect([text, file.name, file.type, await file.bytes()]).toEqual([SAID, "a.png", "image/png", image]);
  });

  test.each([
    ["text/plain", "{{message}}", SAID],
    ["text/plain", { q: "{{message}}" }, JSON.stringify({ q: SAID })],
    ["application/vnd.api+json", "{{message}}", JSON.stringify(SAID)],
    ["application/soap+xml", "<q>{{message}}</q>", "<q>Zoë &#38; I &#60;3 &#34;1+1=2&#34;</q>"],
  ])("of type %s is written from %j", async (type, request, expected) => {
    const { sent } = await sentBy(() => ({ headers: { "Content-Type": type }, request }));
    expect(await sent["/"].text()).toBe(expected);
  });

  test("is a form for a live mock", async () => {
    const { url, fields } = await recorder();
    let calls = 0;
    const call = { toolCalls: [{ name: "find", arguments: { q: SAID } }] };
    const model = await serving(startModel(() => (calls++ === 0 ? call : "Done")));
    const agent = { type: "openai", model: "m", base_url: model.url, tools: [{ name: "find" }] };
    await oneTrial(agent, { trials: 1, fixtures: { tools: { find: { live: { url, headers: FORM } } } } }, { host });
    expect(await fields("/")).toEqual([["q", SAID]]);
  });
});

test.each([
  ["text/xml", { q: "{{message}}" }, 'the Content-Type is XML, so "request" must be text'],
  ["multipart/form-data", ["{{message}}"], 'the Content-Type is a form, so "request" must be a map'],
])("a request that cannot be written as %s is refused", (type, request, message) => {
  const config = httpConfig("http://127.0.0.1:1", { headers: { "Content-Type": type }, request });
  expect(problemsOf({ "tableread.yaml": config })).toEqual([expect.stringContaining(message)]);
});
