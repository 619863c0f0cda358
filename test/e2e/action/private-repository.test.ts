import { execFile } from "node:child_process";
import { globSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { workingTree } from "../../../client/project/revision.ts";
import { basicHeader, startGitServer } from "../../fakes/git-server.ts";
import { REPOSITORY, startGitHub, TOKENS } from "../../fakes/github.ts";
import { startModel } from "../../fakes/model.ts";
import { branchEvent, runAction } from "../../support/action.ts";
import { commit, git } from "../../support/git.ts";
import { serving } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";

const FILES = {
  "desk/tableread.yaml": "agents:\n  desk: { type: openai, model: small, prompt_file: prompt.md }\n",
  "desk/prompt.md": "Be right.",
  "desk/scenarios/a.yaml": "scenario: answers\nscript: [Hello]\nassertions:\n  - transcript_contains: right\n",
  "elsewhere/notes.txt": "Not needed.",
};

/** A private repository whose branch `change` breaks the agent, checked out as actions/checkout does it. */
async function privateCheckout({ token = TOKENS.workflow, flags = [] } = {}) {
  const source = makeProject();
  commit(source, FILES);
  git(source, "switch", "--create", "change");
  commit(source, { "desk/prompt.md": "Be wrong." });
  const server = await serving(startGitServer(source, token));
  const github = Object.assign(await serving(startGitHub()), { serverUrl: server.url });
  const model = await serving(startModel(({ system }) => system));
  const workspace = makeProject();
  const signedIn = (...args) =>
    promisify(execFile)("git", ["-c", `http.extraheader=AUTHORIZATION: ${basicHeader(token)}`, ...args], {
      cwd: workspace,
    });
  await signedIn("clone", "--depth=1", "--branch=change", ...flags, `${server.url}/${REPOSITORY}`, ".");
  if (flags.includes("--sparse")) await signedIn("sparse-checkout", "set", "desk");
  server.authorizations.length = 0;
  const persist = (value) =>
    git(workspace, "config", `http.${server.url}/.extraheader`, `AUTHORIZATION: ${basicHeader(value)}`);
  const run = (inputs = {}, more = {}) =>
    runAction({
      ...{ github, workspace, ...more },
      inputs: { "working-directory": "desk", baseline: "git:main", ...inputs },
      env: { OPENAI_BASE_URL: model.url, OPENAI_API_KEY: "sk-test-4f9a1c77e2b0", ...more.env },
    });
  return { source, server, github, workspace, persist, run };
}

function expectRegression(step) {
  expect(step.outputs.verdict, step.stdout).toBe("failed");
  const result = JSON.parse(readFileSync(step.outputs["json-path"], "utf8"));
  expect(result.scenarios).toMatchObject([{ change: "regressed", baseline: { failed: 0 } }]);
}

test("a baseline is fetched with the token, which reaches no file, argument or log", async () => {
  const { workspace, run, github } = await privateCheckout();
  const trace = join(workspace, ".git/trace");
  const step = await run({}, { env: { GIT_TRACE: trace } });
  expectRegression(step);

  expect(readFileSync(trace, "utf8")).toContain("git fetch");
  const files = globSync(["**", ".git/**", "desk/.tableread/**"], { cwd: workspace })
    .map((path) => join(workspace, path))
    .filter((path) => statSync(path).isFile());
  const log = (step.stdout + step.stderr).replace(/^::add-mask::.*$/gm, "");
  const written = [log, JSON.stringify(github.requests), ...files.map((path) => readFileSync(path, "latin1"))].join();
  expect(written).not.toContain(TOKENS.workflow);
  expect(written).not.toContain(basicHeader(TOKENS.workflow).split(" ")[1]);
});

test("a push fetches its parent", async () => {
  const { run } = await privateCheckout();
  expectRegression(await run({ baseline: "git:HEAD~1" }, { event: branchEvent("push", { branch: "change" }) }));
});

test("a sparse checkout fetches the baseline's files, and no others", async () => {
  const { run, workspace } = await privateCheckout({ flags: ["--filter=blob:none", "--sparse"] });
  expectRegression(await run());
  expect(git(workspace, "rev-list", "--objects", "--missing=print", "HEAD")).toMatch(/^\?/m);
  expect(await workingTree(workspace)).toBe(git(workspace, "rev-parse", "HEAD^{tree}"));
});

test.each([
  ["the same token", TOKENS.workflow, TOKENS.workflow],
  ["the only token that may read the repository", "ghp_personal", "ghp_personal"],
  ["a token that has expired", TOKENS.workflow, "ghs_expired"],
])("a checkout that persisted %s sends one header", async (_, token, persisted) => {
  const { run, persist, server } = await privateCheckout({ token });
  persist(persisted);
  expectRegression(await run());
  expect(new Set(server.authorizations.map((headers) => headers.length))).toEqual(new Set([1]));
});

test("git's own error is shown", async () => {
  const { run, github } = await privateCheckout();
  await run({ baseline: "git:mian" });
  expect(github.checks[0].output.summary).toContain("find remote ref mian");
  expect((await run({ "github-token": TOKENS.readOnly })).stdout).toMatch(/not granted.*403[\s\S]*contents: read/);
});

test("the token goes to no other origin, whether the remote names it or redirects to it", async () => {
  const { run, source, server, workspace } = await privateCheckout();
  const other = await serving(startGitServer(source, TOKENS.workflow));
  server.movedTo = other.url;
  expect((await run()).outputs.verdict).toBe("errored");
  git(workspace, "remote", "set-url", "origin", `${other.url}/${REPOSITORY}`);
  expect((await run()).outputs.verdict).toBe("errored");
  expect(other.authorizations.length).toBeGreaterThan(0);
  expect(other.authorizations.flat()).toEqual([]);
});
