import { expect, test } from "vitest";
import { stringify } from "yaml";
import { checkWorkflows } from "../../../../authoring/doctor/workflows.ts";
import { locateProject } from "../../../../client/project/locate.ts";
import { makeProject } from "../../../support/project.ts";

const PATH = ".github/workflows/a.yml";
const ALL = { contents: "read", checks: "write", "pull-requests": "write" };
const check = (files) =>
  checkWorkflows(locateProject({ cwd: makeProject({ "tableread.yaml": "", ".git/HEAD": "", ...files }), env: {} }));

function checkOne({ inputs, job, step, ...top }, files = {}) {
  const steps = [{ uses: "actions/checkout@v7" }, { uses: "acme/tableread@v1", with: inputs, ...step }];
  return check({ [PATH]: stringify({ on: "pull_request", ...top, jobs: { a: { ...job, steps } } }), ...files });
}

test.each([
  [{ permissions: { ...ALL, checks: "read" } }, "Add `checks: write` to"],
  [{ permissions: { checks: "write" } }, "Add `contents: read` and `pull-requests: write` to"],
  [{ permissions: ALL, job: { permissions: { contents: "read" } } }, "`checks: write` and `pull-requests: write`"],
  [{ permissions: ALL, job: { permissions: {} } }, "`contents: read`"],
  [{ permissions: "read-all", on: ["push"] }, "Add `checks: write` to"],
  [{}, "Add `permissions` with"],
  [{ permissions: ALL, inputs: { "nightly-issue": true } }, "`issues: write`"],
  [{ permissions: ALL, inputs: { "api-url": "https://t.example" } }, "`id-token: write`"],
])("%j lacks a permission", (workflow, remedy) => {
  expect(checkOne(workflow)).toMatchObject([{ status: "failed", file: PATH, remedy: expect.stringContaining(remedy) }]);
});

test.each([
  { permissions: "write-all" },
  { job: { permissions: { ...ALL, contents: "write" } } },
  { permissions: { contents: "read", checks: "write" }, inputs: { comment: "never" } },
  { permissions: { contents: "read", checks: "write" }, on: { schedule: [{ cron: "0 2 * * *" }] } },
  { permissions: { contents: "read" }, inputs: { "github-token": "$" + "{{ secrets.APP_TOKEN }}" } },
  { permissions: ALL, inputs: { "api-url": "https://t.example", "api-token": "x", "nightly-issue": false } },
])("%j has what it needs", (workflow) => {
  expect(checkOne(workflow)).toMatchObject([{ status: "ok" }]);
});

test("a reusable workflow may get its permissions from its caller", () => {
  expect(checkOne({ on: { workflow_call: null } })).toMatchObject([{ status: "warning" }]);
});

test("a local copy of the Action is found by its name", () => {
  const step = { uses: "./tools/tests" };
  expect(checkOne({ step }, { "tools/tests/action.yml": "name: Tableread" })).toMatchObject([{ status: "failed" }]);
  expect(checkOne({ step }, { "tools/tests/action.yml": "name: Lint" })).toMatchObject([{ status: "skipped" }]);
});

test("another project's step is left alone, but one that leads to no project fails", () => {
  const inputs = { "working-directory": "other" };
  expect(checkOne({ inputs }, { "other/tableread.yaml": "" })).toMatchObject([{ status: "skipped" }]);
  expect(checkOne({ inputs: { config: "b.yaml" } }, { "b.yaml": "" })).toMatchObject([{ status: "skipped" }]);
  expect(checkOne({ inputs, permissions: ALL })).toMatchObject([
    { status: "failed", message: "The step finds no config." },
  ]);
  expect(checkOne({ inputs, permissions: ALL }, { "other/a.txt": "" })).toMatchObject([{ status: "ok" }]);
});

test("a workflow that cannot be read fails at its line, unless it is about something else", () => {
  expect(check({ [PATH]: "on: push\njobs:\n\ta: tableread\n" })).toMatchObject([{ status: "failed", line: 3 }]);
  expect(check({ [PATH]: "on: push\njobs:\n\ta: lint\n" })).toMatchObject([{ status: "skipped" }]);
});
