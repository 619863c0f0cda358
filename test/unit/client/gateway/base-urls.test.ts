import { expect, test } from "vitest";
import { baseUrlsOf, withOrigin } from "../../../../client/gateway/base-urls.ts";
import { makeProject } from "../../../support/project.ts";

const urlsOf = (env, files = {}, more = []) => Object.fromEntries(baseUrlsOf(env, makeProject(files), more));

test("with nothing set, each provider's own address is used", () => {
  expect(urlsOf({ OPENAI_BASE_URL: "" })).toEqual({
    OPENAI_BASE_URL: "https://api.openai.com/v1",
    OPENAI_API_BASE: "https://api.openai.com/v1",
    ANTHROPIC_BASE_URL: "https://api.anthropic.com",
    ANTHROPIC_API_URL: "https://api.anthropic.com",
    ANTHROPIC_API_BASE: "https://api.anthropic.com",
    GOOGLE_GEMINI_BASE_URL: "https://generativelanguage.googleapis.com",
  });
});

test("another provider's key is never sent to OpenAI by a variable that the gateway adds", () => {
  expect(urlsOf({ OPENAI_API_BASE: "https://other.example/v1" }).OPENAI_BASE_URL).toBe("https://other.example/v1");
  const azure = urlsOf({ AZURE_OPENAI_ENDPOINT: "https://shop.example" });
  expect([azure.AZURE_OPENAI_ENDPOINT, azure.OPENAI_BASE_URL]).toEqual(["https://shop.example", undefined]);
});

test("the files that an agent loads by itself are read, after the environment", () => {
  const files = {
    ".env": '\uFEFFOPENAI_BASE_URL="https://shared.example/v1"\r\nANTHROPIC_BASE_URL=https://shared.example\r\n',
    ".env.local": "ANTHROPIC_BASE_URL=https://mine.example # mine\nGOOGLE_GEMINI_BASE_URL=https://mine.example",
  };
  expect(urlsOf({ GOOGLE_GEMINI_BASE_URL: "https://set.example" }, files)).toMatchObject({
    OPENAI_BASE_URL: "https://shared.example/v1",
    ANTHROPIC_BASE_URL: "https://mine.example",
    GOOGLE_GEMINI_BASE_URL: "https://set.example",
  });
});

test("one of those files that is not UTF-8 is refused, and not read as empty", () => {
  const files = { ".env.local": Buffer.from("OPENAI_BASE_URL=https://mine.example", "utf16le") };
  expect(() => urlsOf({}, files)).toThrow(".env.local is not UTF-8 text");
});

test("a variable that is unset or is no URL is named", () => {
  expect(() => urlsOf({}, {}, ["LLM_URL"])).toThrow("LLM_URL, which is not set");
  expect(() => urlsOf({ OPENAI_BASE_URL: "localhost:11434" })).toThrow("OPENAI_BASE_URL is not an http");
});

test.each([
  ["https://a.example", "http://127.0.0.1:9"],
  ["https://a.example:8443/openai/v1/", "http://127.0.0.1:9/openai/v1/"],
  ["https://me:p$1@a.example/v1?version=2", "http://me:p$1@127.0.0.1:9/v1?version=2"],
])("%s keeps all but its origin", (url, expected) => {
  expect(withOrigin(url, "http://127.0.0.1:9")).toBe(expected);
});
