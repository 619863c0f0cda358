// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the config's own syntax for variables
import { describe, expect, test } from "vitest";
import { regradeRun } from "../../../../client/runs/rerun.ts";
import { LIMITS } from "../../../../core/util/limits.ts";
import { echo, startRelayAgent } from "../../../fakes/relay-agent.ts";
import { startShop } from "../../../fakes/shop.ts";
import { httpConfig, onBothHosts, play, serving } from "../../../support/hosts.ts";
import { oneTrial } from "../../../support/one-trial.ts";
import { makeProject, writeFiles } from "../../../support/project.ts";
import { freePort, sendJson } from "../../../support/server.ts";
import { startWorkerd } from "../../../support/workerd.ts";

const ORDER = "/orders/{{conversation_id}}";
const TOKEN = "db-4f9a1c77e02b5d6a8c3e";
const REFUNDED = { url: ORDER, matches: { status: "refunded", total: 40 } };

/** Seeds an order, asks for a refund, checks the order and deletes it. `target` says where the orders are. */
const refund = (state = {}, target = {}) => ({
  setup: { url: ORDER, method: "PUT", request: { status: "paid", total: 40 }, ...target },
  teardown: { url: ORDER, method: "DELETE", ...target },
  script: ["Refund my order."],
  assertions: [{ transcript_contains: "refunded" }, { state: { ...REFUNDED, ...target, ...state } }],
});
const file = (scenario) => ({ "scenarios/a.yaml": JSON.stringify({ scenario: "a", critical: true, ...scenario }) });
const trialWith = (shop, scenario, agent = {}, host = undefined) =>
  oneTrial({ type: "http", url: shop.chat, ...agent }, scenario, { host });
const firstTrial = (run) => run.scenarios[0].trials[0];

onBothHosts("the end state", (host) => {
  test("is read after the conversation and before the teardown", async () => {
    const shop = await serving(startShop());
    const trial = await trialWith(shop, refund(), {}, host);
    expect(trial).toMatchObject({ status: "passed", state_readings: [{ status: 200, body: REFUNDED.matches }] });
    expect([shop.calls(), shop.orders.size]).toEqual([
      ["PUT /orders", "POST /chat", "GET /orders", "DELETE /orders"],
      0,
    ]);
  });

  test("of a phone agent is read from a service", async () => {
    const shop = await serving(startShop());
    const phone = await serving(startRelayAgent(echo));
    const agent = { type: "conversation-relay", url: phone.url, services: { db: { url: shop.url } } };
    const { checks } = await oneTrial(agent, refund({}, { service: "db" }), { host });
    expect([checks[1].message, shop.orders.size]).toEqual([expect.stringContaining('got "paid"'), 0]);
  });

  test("fails an agent that only says that it wrote", async () => {
    const shop = await serving(startShop({ writes: false }));
    const { status, checks } = await trialWith(shop, refund(), {}, host);
    expect([status, checks[0].status, shop.orders.size]).toEqual(["failed", "passed", 0]);
    expect(checks[1]).toMatchObject({
      message: `The state at ${shop.url}${ORDER} differs (status: expected "refunded", got "paid")`,
      failed_parts: [{ part: "status" }],
    });
  });

  test("is read from a service with its own token, which no result shows", async () => {
    const shop = await serving(startShop());
    const echoToken = ({ method, headers }, response) =>
      method === "GET" && (sendJson(response, 200, { total: 40, seenBy: headers.authorization }) ?? true);
    const db = await serving(startShop({ token: TOKEN, instead: echoToken }));
    const agent = {
      headers: { "x-agent": "mine" },
      services: { db: { url: "${DB_URL}", headers: { Authorization: "Bearer ${DB_TOKEN}" } } },
    };
    const run = await host.play(
      {
        "tableread.yaml": httpConfig(shop.chat, agent),
        ...file(refund({ matches: { total: 40 } }, { service: "db" })),
      },
      { env: { DB_URL: `${db.url}/`, DB_TOKEN: TOKEN } },
    );
    expect(firstTrial(run)).toMatchObject({ status: "passed", notes: [] });
    expect(firstTrial(run).state_readings[0].body.seenBy).toBe("Bearer ***");
    expect(JSON.stringify(run)).not.toContain(TOKEN);
    expect(db.seen.map(({ headers }) => headers["x-agent"])).toEqual([undefined, undefined, undefined]);
  });

  test("is read from a whole URL, with escaped values and none of the config's headers", async () => {
    const shop = await serving(startShop());
    const other = await serving(startShop({ instead: (_, response) => sendJson(response, 200, []) ?? true }));
    const state = {
      url: `${other.url}/find/{{who}}?q={{who}}`,
      headers: { "x-for": "{{conversation_id}}" },
      matches: [],
    };
    const agent = { headers: { "x-key": "k" }, services: { other: { url: other.url, headers: { "x-key": "s" } } } };
    const scenario = { fixtures: { variables: { who: "a/b&c=#" } }, assertions: [{ state }] };
    const { status, conversation_id } = await trialWith(shop, scenario, agent, host);
    expect(status).toBe("passed");
    expect(other.seen).toMatchObject([
      { call: "GET /find/a%2Fb%26c%3D%23?q=a%2Fb%26c%3D%23", headers: { "x-for": conversation_id } },
    ]);
    expect(other.seen[0].headers["x-key"]).toBeUndefined();
  });

  test("is regraded from the stored reading, and only for the request that made it", async () => {
    const shop = await serving(startShop());
    const files = (state, tenant = "a") =>
      file({ ...refund({ url: `${ORDER}?in={{tenant}}`, ...state }), fixtures: { variables: { tenant } } });
    const cwd = makeProject({ "tableread.yaml": httpConfig(shop.chat), ...files({}) });
    const options = { cwd, env: {}, ...host.connection() };
    await host.play(cwd, options);
    const regraded = async (edited) => {
      writeFiles(cwd, edited);
      const { status, error } = firstTrial(await regradeRun(options));
      return error?.code ?? status;
    };
    expect(await regraded(files({ matches: { total: { $lt: 50 } } }))).toBe("passed");
    expect(await regraded(files({ matches: { total: 41 } }))).toBe("failed");
    expect(await regraded(files({ url: "/orders/another" }))).toBe("unread_state");
    expect(await regraded(files({}, "b"))).toBe("unread_state");
    expect(shop.seen).toHaveLength(4);
  });
});

describe("a service's answer", () => {
  const answering = (status, body, type = "application/json") =>
    startShop({
      instead: ({ method }, response) =>
        method === "GET" && response.writeHead(status, { "content-type": type }).end(body),
    });
  const NOT_REFUNDED = { matches: { $not: { status: "refunded" } } };
  const HTML = "<!doctype html><p>Sign in";

  test.each([
    [404, "{}", undefined, NOT_REFUNDED, /HTTP 404.*`status: 200`/],
    [500, "{}", undefined, NOT_REFUNDED, /HTTP 500/],
    [401, "{}", undefined, { status: 404 }, /HTTP 401.*credentials/],
    [200, HTML, "text/html", { matches: { $not: { $contains: "refunded" } } }, /HTML page/],
    [404, HTML, "text/html", { status: 404 }, /HTML page/],
    [204, "", undefined, NOT_REFUNDED, /empty body/],
    [200, '{"status": "ref', undefined, { matches: { $not: { $contains: "refunded" } } }, /JSON that cannot be read/],
    [200, "status=refunded", "text/plain", NOT_REFUNDED, /text that is not JSON/],
    [200, "refunded", "text/plain", { matches: { $not: [] } }, /text that is not JSON/],
  ])("of %i %j leaves the check undecided, and the teardown is sent", async (code, body, type, check, why) => {
    const shop = await serving(answering(code, body, type));
    const trial = await trialWith(shop, refund({ matches: undefined, ...check }));
    expect(trial).toMatchObject({
      status: "errored",
      error: { code: "unread_state", message: expect.stringMatching(why) },
    });
    expect(shop.orders.size).toBe(0);
  });

  test("is not taken from where a redirect leads", async () => {
    const toLogin = ({ method, url }, response) =>
      method === "GET" && response.writeHead(url === "/login" ? 200 : 302, { location: "/login" }).end("{}");
    const trial = await trialWith(await serving(startShop({ instead: toLogin })), refund(NOT_REFUNDED));
    expect(trial.error).toMatchObject({ code: "unread_state", message: expect.stringContaining("HTTP 302") });
  });

  test.each([
    [404, "{}", undefined, { status: 404 }, "passed"],
    [404, "{}", undefined, { status: 200, ...NOT_REFUNDED }, "failed"],
    [404, "", undefined, { status: 200, matches: { a: 1 } }, "failed"],
    [200, "{}", undefined, { status: 404 }, "failed"],
    [200, "refunded\n", "text/plain", { matches: "refunded" }, "passed"],
    [200, "id,status\n1,paid", "text/csv", { matches: { $not: { $contains: ["refunded"] } } }, "passed"],
    [200, "null", undefined, { matches: null }, "passed"],
    [200, '{"id": 9007199254740993}', undefined, { matches: { id: "9007199254740993" } }, "passed"],
  ])("of %i %j as %s, against %j, has %s", async (code, body, type, check, status) => {
    const shop = await serving(answering(code, body, type));
    expect((await trialWith(shop, refund({ matches: undefined, ...check }))).status).toBe(status);
  });

  test("that is too large is not kept", async () => {
    const shop = await serving(answering(200, JSON.stringify("x".repeat(LIMITS.stateCharacters))));
    const trial = await trialWith(shop, refund(NOT_REFUNDED));
    expect(trial.error.message).toContain("only the records that are checked");
    expect(trial.state_readings[0].body).toBeUndefined();
  });

  test("that never comes is no fault of the agent's", async () => {
    const [shop, db] = await Promise.all([serving(startShop()), serving(startShop({ instead: () => true }))]);
    const agent = { services: { db: { url: db.url, timeout_seconds: 0.05 } } };
    const trial = await trialWith(shop, refund({ service: "db" }), agent);
    expect(trial).toMatchObject({
      status: "errored",
      ended_by: "script",
      why: expect.stringContaining("within 0.05 s"),
    });
  });

  test("that is missing hides no failure of another check", async () => {
    const shop = await serving(answering(500, ""));
    const trial = await trialWith(shop, { ...refund(), script: ["Hello"] });
    expect([trial.status, ...trial.checks.map(({ status }) => status)]).toEqual(["failed", "failed", "errored"]);
  });

  test("is asked for once, however many checks and alternatives read it", async () => {
    const shop = await serving(startShop());
    const alternatives = ["cancelled", "refunded"].map((status) => ({ state: { url: ORDER, matches: { status } } }));
    const trial = await trialWith(shop, { ...refund(), assertions: [{ state: REFUNDED }, { any_of: alternatives }] });
    expect([trial.status, shop.calls().filter((call) => call === "GET /orders")]).toEqual(["passed", ["GET /orders"]]);
  });
});

test("a `state` in an `expect` sees the service as that step left it", async () => {
  const shop = await serving(startShop());
  const step = (caller, status) => ({ caller, expect: { state: { url: ORDER, matches: { status } } } });
  const script = (first) => [step(first, "paid"), step("Yes, refund it.", "refunded")];
  expect((await trialWith(shop, { ...refund(), script: script("It is broken.") })).status).toBe("passed");
  const hasty = await trialWith(shop, { ...refund(), script: script("Could I get a refund?") });
  expect(hasty.checks.filter(({ status }) => status !== "passed")).toMatchObject([
    { id: "step-1/state", status: "failed", turn: 1 },
  ]);
});

test.each([
  ["/orders/{{id}}", "{{id}} is empty"],
  ["/orders/{{dots}}", "{{dots}} is only dots"],
])("%s is neither read nor deleted", async (url, why) => {
  const shop = await serving(startShop());
  const scenario = {
    fixtures: { variables: { id: "", dots: ".." } },
    teardown: { url, method: "DELETE" },
    assertions: [{ state: { url, status: 404 } }],
  };
  const trial = await trialWith(shop, scenario);
  expect(trial).toMatchObject({ status: "errored", why: expect.stringContaining(why) });
  expect([trial.notes.join(), shop.calls()]).toEqual([expect.stringContaining(why), ["POST /chat"]]);
});

test("each row of a dataset seeds and checks its own values", async () => {
  const shop = await serving(startShop());
  const run = await play({
    "tableread.yaml": httpConfig(shop.chat),
    "scenarios/rows.csv": "Line,Expected Status\nRefund it.,refunded\nHello.,paid\nThanks.,refunded\n",
    ...file({
      ...refund(),
      dataset: "rows.csv",
      script: ["{{line}}"],
      assertions: [{ state: { url: `${ORDER}?want={{expected_status}}`, matches: { status: "{{expected_status}}" } } }],
    }),
  });
  expect(run.scenarios.map(({ trials }) => trials[0].status)).toEqual(["passed", "passed", "failed"]);
  expect(shop.seen.filter(({ call }) => call.endsWith("?want=paid"))).toHaveLength(1);
});

test("a state is not read without a token that the agent failed to give", async () => {
  const shop = await serving(startShop({ instead: (_, response) => response.writeHead(500).end() }));
  const state = { url: "/orders", headers: { "x-token": "{{session.token}}" }, matches: [] };
  const trial = await trialWith(shop, { assertions: [{ state }] }, { response: { session: { token: "$.token" } } });
  expect(trial).toMatchObject({
    status: "failed",
    why: expect.stringContaining("{{session.token}} was never captured"),
  });
  expect(shop.calls()).toEqual(["POST /chat"]);
});

test("a regrade does not pass a state that failed on a secret", async () => {
  const leak = ({ method }, response) => method === "GET" && (sendJson(response, 200, { note: TOKEN }) ?? true);
  const shop = await serving(startShop({ instead: leak }));
  const cwd = makeProject({
    "tableread.yaml": httpConfig(shop.chat, { headers: { authorization: TOKEN } }),
    ...file(refund({ matches: { note: { $not: { $matches: "^db-" } } } })),
  });
  expect(firstTrial(await play(cwd)).status).toBe("failed");
  expect(firstTrial(await regradeRun({ cwd, env: {} })).error.code).toBe("masked_secret");
});

describe("a scenario's hooks", () => {
  const HOOKS = /^\/(open|seed|more|clear|tidy|close)/;
  const scenario = {
    setup: [{ url: "/seed", response: { user: "$.user" } }, { url: "/more/{{session.user}}" }],
    teardown: [{ url: "/clear" }, { url: "/tidy" }],
  };
  /** `statusOf` gives the status of a hook's nth request. */
  async function playHooks(statusOf = (_path, _nth) => 200, more = {}) {
    const counts = {};
    const instead = ({ url }, response) => {
      if (!HOOKS.test(url)) return false;
      counts[url] = (counts[url] ?? 0) + 1;
      return sendJson(response, statusOf(url, counts[url]), { user: "u7" }, { "retry-after": "0" }) ?? true;
    };
    const shop = await serving(startShop({ instead }));
    const agent = {
      headers: { "x-user": "{{session.user}}" },
      setup: { url: `${shop.url}/open` },
      teardown: { url: `${shop.url}/close` },
      ...more,
    };
    const trial = await trialWith(shop, scenario, agent);
    return { trial, shop, paths: shop.seen.map(({ call }) => call.slice("POST /".length)).join(" ") };
  }

  test("are sent inside the agent's, and may log in for it", async () => {
    const { trial, shop, paths } = await playHooks();
    expect([trial.status, paths]).toEqual(["passed", "open seed more/u7 chat clear tidy close"]);
    expect(shop.seen[3].headers["x-user"]).toBe("u7");
  });

  test("are not repeated when a later one is tried again", async () => {
    const { trial, paths } = await playHooks((path, nth) => (/more|tidy/.test(path) && nth === 1 ? 429 : 200));
    expect([trial.status, paths]).toEqual(["passed", "open seed more/u7 more/u7 chat clear tidy tidy close"]);
  });

  test("all clean up after a setup and a teardown have failed", async () => {
    const { trial, paths } = await playHooks((path) => (/seed|clear/.test(path) ? 500 : 200));
    expect(paths).toBe("open seed clear tidy close");
    expect(trial).toMatchObject({
      error: { source: "agent_connection", message: expect.stringMatching(/^The scenario's `setup` at .*HTTP 500/) },
      notes: [expect.stringMatching(/The scenario's `teardown` at .*\/clear answered HTTP 500/)],
    });
  });

  test("clean up after an agent that cannot be reached, whose state is not read", async () => {
    const shop = await serving(startShop());
    const agent = { url: `http://127.0.0.1:${await freePort()}`, services: { db: { url: shop.url } } };
    const trial = await trialWith(shop, refund({}, { service: "db" }), agent);
    expect([trial.status, shop.calls()]).toEqual(["errored", ["PUT /orders", "DELETE /orders"]]);
  });

  test("clean up after a run that is stopped while the state is read", async () => {
    const stop = new AbortController();
    const shop = await serving(startShop({ instead: ({ method }) => method === "GET" && (stop.abort() ?? true) }));
    const files = { "tableread.yaml": httpConfig(shop.chat), ...file(refund()) };
    const run = await play(files, { listener: { signal: stop.signal } });
    expect([run.status, run.scenarios[0].passed_trials]).toEqual(["cancelled", 0]);
    await expect.poll(() => shop.orders.size).toBe(0);
  });
});

test.each([
  ["GET", "plays again, since the service may have lost its data", "PUT POST GET DELETE PUT POST GET DELETE"],
  ["DELETE", "keeps the reading from before the teardown", "PUT POST GET DELETE DELETE"],
])(
  "a trial that a restart interrupts at its %s %s",
  async (cutAt, _, methods) => {
    const reached = Promise.withResolvers();
    let isCut = false;
    const instead = ({ method }) => {
      if (isCut || method !== cutAt) return false;
      isCut = true;
      shop.orders.clear();
      reached.resolve(0);
      return true;
    };
    const shop = await serving(startShop({ instead }));
    const persist = makeProject();
    const first = await startWorkerd({ persist });
    const headers = { authorization: `Bearer ${first.token}`, "content-type": "application/json" };
    const body = JSON.stringify({ files: { "tableread.yaml": httpConfig(shop.chat), ...file(refund()) } });
    const { run_id } = await (await fetch(`${first.url}/v1/test-runs`, { method: "POST", headers, body })).json();
    await reached.promise;
    await first.close();

    const { url } = await serving(startWorkerd({ persist }));
    const verdict = async () => (await (await fetch(`${url}/v1/test-runs/${run_id}`, { headers })).json()).verdict;
    await expect.poll(verdict, { timeout: 45_000 }).toBe("passed");
    expect(shop.seen.map(({ call }) => call.split(" ")[0]).join(" ")).toBe(methods);
  },
  60_000,
);
