import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { startHttpAgent } from "../fakes/http-agent.ts";
import { spawnCli } from "./cli.ts";
import { serving } from "./hosts.ts";
import { makeProject } from "./project.ts";
import { reword } from "./reword.ts";

export const ORDERS = `# Checked with the support team.
scenario: order_status
description: The caller asks where an order is.
fixtures:
  tools:
    find_order: { use: shipped }
script:
  - Where is order A17?
assertions:
  - tool_called: find_order
  - transcript_contains: ZX-4471
---
scenario: opening_hours
script:
  - When do you open?
assertions:
  - transcript_contains: 9am
`;

const GREETING = `scenario: greeting
script: [Hello]
assertions: [{ transcript_contains: help }]
---
scenario: parked
skip: not ready
script: [Hello]
assertions: [{ transcript_contains: help }]
`;

const config = (url) => `agents:
  desk:
    type: http
    url: ${url}
    headers: { authorization: "Bearer \${DESK_KEY}" }
    variables: [customer]
    tools:
      - { name: find_order, description: Finds an order., parameters: { type: object, properties: { id: { type: string } } } }
      - { name: issue_refund, description: Refunds an order., parameters: { type: object } }
    versions:
      terse: { headers: { style: terse } }
defaults:
  fixtures:
    variables: { customer: friend }
mocks:
  find_order:
    shipped: { returns: { status: on its way, tracking: ZX-4471 } }
    lost: { returns: { status: lost }, weight: 0 }
`;

export const DESK_KEY = "desk-key-5f0c9a77e1";

/**
 * A project whose agent words every answer anew, and calls its tools at `tools_url`. With `desk.broken` it forgets to
 * look an order up. `desk.hold()` keeps it from answering about orders until the function that it returns is called.
 */
export async function deskProject(files = {}) {
  const desk = {
    broken: false,
    released: Promise.resolve(),
    hold() {
      const { promise, resolve } = Promise.withResolvers();
      desk.released = promise;
      onTestFinished(() => resolve());
      return resolve;
    },
  };
  const agent = await serving(
    startHttpAgent(async ({ message, variables, tools_url }) => {
      if (message === null) return { reply: reword("This is the desk.") };
      if (/open/.test(message)) return { reply: reword("We open at 9am.") };
      if (/^Repeat /.test(message)) return { reply: message };
      if (!/order/.test(message)) return { reply: reword(`I can help, ${variables.customer}.`) };
      if (desk.broken) return { reply: reword("It should be with you soon."), tool_calls: [] };
      const init = { method: "POST", headers: { "content-type": "application/json" }, body: '{"id":"A17"}' };
      const order = await (await fetch(`${tools_url}/find_order`, init)).json();
      await desk.released;
      return { reply: reword(`It is **${order.status}**${order.tracking ? `, as ${order.tracking}` : ""}.`) };
    }),
  );
  const cwd = makeProject({
    "tableread.yaml": config(agent.url),
    ".env": `DESK_KEY=${DESK_KEY}\n`,
    "scenarios/orders.yaml": ORDERS,
    "scenarios/greeting.yaml": GREETING,
    ...files,
  });
  return { cwd, desk, agent, read: (path) => readFileSync(join(cwd, path), "utf8") };
}

/** Starts `tableread ui` as a process. `ask` calls an action as its pages do, with `headers` in place of theirs. */
export async function launchUi(cwd, args = [], env = {}) {
  const program = spawnCli(["ui", ...args], { cwd, env });
  onTestFinished(async () => {
    program.child.kill("SIGINT");
    expect(await program.finished).toMatchObject({ code: 0, stderr: "" });
  });
  await expect.poll(() => program.output.stdout + program.output.stderr).toContain("Ctrl-C");
  const [url, origin, token] = program.output.stdout.match(/(http:\/\/127\.0\.0\.1:\d+)\/tests#token=(\S+)/);
  async function ask(action, body = {}, headers = { origin, authorization: `Bearer ${token}` }) {
    const response = await fetch(`${origin}/api/${action}`, { method: "POST", headers, body: JSON.stringify(body) });
    return { status: response.status, body: await response.json() };
  }
  return { ...program, url, origin, token, ask, at: (path) => `${origin}${path}#token=${token}` };
}

/** Waits until a part of the page has this text. */
export function expectText(locator, text) {
  return expect.poll(async () => (await locator.allInnerTexts()).join("\n")).toMatch(text);
}

export const button = (page, name) => page.getByRole("button", { name, exact: true });
