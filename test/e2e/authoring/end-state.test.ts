import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { startShop } from "../../fakes/shop.ts";
import { runCli } from "../../support/cli.ts";
import { httpConfig, serving } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";

const SCENARIO = `scenario: refund
critical: true
fixtures: { variables: { wanted: refunded } }
setup: { url: "/orders/{{conversation_id}}", method: PUT, request: { status: paid } }
teardown: { url: "/orders/{{conversation_id}}", method: DELETE }
script:
  - caller: Refund my order.
    expect:
      any_of:
        - contains: voucher
        - state: { url: "/orders/{{conversation_id}}", matches: { status: "{{wanted}}" } }
`;

async function brokenShop() {
  const shop = await serving(startShop({ writes: false }));
  return { shop, cwd: makeProject({ "tableread.yaml": httpConfig(shop.chat), "scenarios/refund.yaml": SCENARIO }) };
}

test("an imported trial keeps its hooks and its failed state, and so fails again", async () => {
  const { shop, cwd } = await brokenShop();
  const run = await runCli(["run"], { cwd });
  expect([run.code, run.stdout]).toEqual([1, expect.stringContaining('status: expected "refunded", got "paid"')]);
  expect((await runCli(["import", "--out", "scenarios/replay.yaml"], { cwd })).code).toBe(0);
  const [{ expect: checks }] = parse(readFileSync(join(cwd, "scenarios/replay.yaml"), "utf8")).script;
  expect(checks[0].any_of).toEqual([
    { transcript_contains: "voucher" },
    { state: { url: "/orders/{{conversation_id}}", matches: { status: "refunded" } } },
  ]);
  expect((await runCli(["run", "scenarios/replay.yaml"], { cwd })).code).toBe(1);
  expect(shop.calls().slice(4)).toEqual(["PUT /orders", "POST /chat", "GET /orders", "DELETE /orders"]);
});

test("an audit reaches no service, and the doctor reads no state", async () => {
  const { shop, cwd } = await brokenShop();
  const audit = await runCli(["audit"], { cwd });
  expect([audit.code, audit.stdout, shop.seen]).toEqual([2, expect.stringContaining("an audit reads no service"), []]);
  await runCli(["doctor"], { cwd });
  expect(shop.calls().filter((call) => call !== "GET /chat")).toEqual(["PUT /orders", "POST /chat", "DELETE /orders"]);
});
