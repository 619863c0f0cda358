// A small project for the tests of the pages. Its agent words every answer anew, and can be broken or made to wait.
import { servePages } from "../../client/runs/view.ts";
import { startHttpAgent } from "../fakes/http-agent.ts";
import { httpConfig } from "./hosts.ts";
import { makeProject } from "./project.ts";
import { reword } from "./reword.ts";

export const VERIFIED = ["refunds_an_order_after_checking_who_is_calling", "changes_address", "closes_account"];
export const ARABIC = "حجز_قارب_KX-12";

const scenario = (name, tags, assertions, says = name) =>
  JSON.stringify({ scenario: name, tags, script: [says], assertions });

/** Three scenarios that need a call of verify_identity, two that need only an answer, and one without assertions. */
export const SHOP_SCENARIOS = [
  scenario("opening_hours", ["facts"], [{ transcript_contains: "noted" }]),
  ...VERIFIED.map((name) => scenario(name, ["account"], [{ tool_called: "verify_identity" }])),
  scenario(ARABIC, ["facts"], [{ transcript_excludes: "عذراً، الحجز KX-12 ملغى!" }], "حجز"),
  scenario("small_talk", [], "none"),
].join("\n---\n");

/** Change `agent.verifies`, `agent.apologises` or `agent.before`, which is awaited before each answer. */
export async function startShop() {
  const agent = { verifies: true, apologises: false, before: async (_message: string) => {} };
  const { url, close } = await startHttpAgent(async ({ message }) => {
    await agent.before(message);
    return {
      reply: reword(agent.apologises && message === "حجز" ? "عذراً، الحجز KX-12 ملغى!" : "That is noted."),
      tool_calls: agent.verifies ? [{ name: "verify_identity", arguments: { id: crypto.randomUUID() } }] : [],
    };
  });
  const cwd = makeProject({ "tableread.yaml": httpConfig(url), "scenarios/shop.yaml": SHOP_SCENARIOS });
  const view = (port?: number, id?: string) => servePages({ cwd, env: {}, port, report: console.error }, id);
  return { cwd, agent, view, close };
}
