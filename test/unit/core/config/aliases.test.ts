import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { fingerprintOf } from "../../../../core/config/fingerprint.ts";
import { compile, STARTED_AT } from "../../../support/compile.ts";

const CONFIG = `agents:
  desk:
    type: http
    url: &url http://127.0.0.1:4310/chat
    headers: &headers { Authorization: "Bearer \${TOKEN}" }
    request: { pin: &pin "\${PIN}", again: *pin }
    setup: &hook { url: *url, headers: *headers }
    teardown: { <<: *hook, method: DELETE }
    tools:
      - &tool { name: find, parameters: { type: object, properties: { &key id: { type: integer } }, required: [*key] } }
      - { <<: *tool, name: refund }
mocks:
  find: { usual: &usual { returns: { ok: true } }, slow: { <<: *usual, delay_ms: 5 } }
defaults:
  tags: &tags [a, b]
  fixtures: { variables: { tags: *tags } }
`;

const SCENARIOS = `- &first
  scenario: first
  persona: &persona { style: terse }
  matrix: { day: &days [Monday, Friday], other: *days }
  fixtures:
    variables: { &name order: 7, nested: { *name : 8 } }
    tools:
      find: { use: slow }
      refund: { sequence: [&failure { error: "No {{order}}" }, *failure] }
  script:
    - &step { caller: "On {{day}}", expect: &expect [{ tool_called: &call { name: find, with: { id: "{{order}}" } } }] }
    - *step
    - { <<: [{ caller: Again }, *step] }
    - { caller: Last, expect: *expect }
  assertions: [{ tool_not_called: { <<: *call, name: refund } }]
- { <<: *first, scenario: second, persona: { <<: *persona, caller_id: "+4670" } }
`;

function compiled(change) {
  const files = { "tableread.yaml": change(CONFIG), "scenarios/a.yaml": change(SCENARIOS) };
  const { plan, scenarios, secrets } = compile(files, { env: { TOKEN: "a-long-token-1", PIN: "1234" } });
  const context = { config: "tableread.yaml", version: undefined, startedAt: STARTED_AT };
  return { plan, secrets, scenarios: scenarios.map((one) => [one.name, one.tags, fingerprintOf(one, plan, context)]) };
}

test("aliases and merge keys compile to what they would if they were written out", () => {
  const options = { aliasDuplicateObjects: false, defaultStringType: "QUOTE_DOUBLE", defaultKeyType: "PLAIN" };
  const writtenOut = compiled((text) => stringify(parse(text, { merge: true }), options));
  expect(writtenOut.scenarios).toHaveLength(8);
  expect(compiled((text) => text)).toEqual(writtenOut);
});
