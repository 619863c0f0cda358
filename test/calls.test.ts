import { expect, test } from "vitest";
import { echo, relayConfig, startRelayAgent } from "./fakes/relay-agent.ts";
import { onBothHosts, serving } from "./support/hosts.ts";

onBothHosts("a call", (host) => {
  test("is signed, answered and hung up", async () => {
    const agent = await serving(startRelayAgent(echo, { authToken: "twilio-auth-token" }));
    const result = await host.play({
      "tableread.yaml": relayConfig(agent.url, { auth_token: "twilio-auth-token", query: { line: "a b" } }),
      "scenarios/a.yaml": "scenario: a\nscript: [one, two]\nassertions: [{ transcript_contains: [ok one, ok two] }]",
    });
    expect(result.scenarios[0].trials[0]).toMatchObject({ status: "passed", error: null });
    await expect.poll(() => agent.open).toBe(0);
  });
});
