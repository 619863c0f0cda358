import { expect, test } from "vitest";
import { secretsWithinReach } from "../../../../client/agents/environment.ts";
import { makeProject } from "../../../support/project.ts";

test.each([
  ["latin1", "SHOP=Café\nAPI_KEY=sk-0123456789abcdef\n"],
  ["utf16le", "\uFEFFAPI_KEY=sk-0123456789abcdef\r\n"],
])("a file in %s that only the agent uses is not refused, and its key is still hidden", (encoding, text) => {
  const cwd = makeProject({ ".env.local": Buffer.from(text, encoding) });
  expect(secretsWithinReach({}, cwd)).toEqual(["sk-0123456789abcdef"]);
});
