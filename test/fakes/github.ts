// @ts-nocheck: test code has no annotations, and tsc reaches this file only because the scripts import it.

import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import * as z from "zod";
import { listen } from "../support/server.ts";

export const REPOSITORY = "acme/helpdesk";
export const PULL_NUMBER = 7;
export const HEAD_SHA = "a1".repeat(20);
export const MERGE_SHA = "b2".repeat(20);

export const TOKENS = {
  workflow: "ghs_workflow_token",
  readOnly: "ghs_read_only_token",
  checksOnly: "ghs_checks_only_token",
  app: "ghs_app_token",
};
const GRANTS = {
  [TOKENS.workflow]: { login: "github-actions[bot]", writes: ["checks", "pull-requests", "issues"] },
  [TOKENS.readOnly]: { login: "github-actions[bot]", writes: [] },
  [TOKENS.checksOnly]: { login: "github-actions[bot]", writes: ["checks"] },
  [TOKENS.app]: { login: "acme-ci[bot]", writes: ["checks", "pull-requests", "issues"] },
};

const bytes = (limit) => z.string().refine((text) => Buffer.byteLength(text) <= limit, `over ${limit} bytes`);
const annotation = z.strictObject({
  path: z.string().regex(/^[^/]/),
  start_line: z.int().min(1),
  end_line: z.int().min(1),
  annotation_level: z.enum(["notice", "warning", "failure"]),
  message: bytes(65_536).min(1),
  title: z.string().max(255).optional(),
  raw_details: bytes(65_536).optional(),
});
const checkFields = z.strictObject({
  name: z.string().min(1),
  head_sha: z.string().regex(/^[0-9a-f]{40}$/),
  external_id: z.string().optional(),
  details_url: z.url().optional(),
  status: z.enum(["queued", "in_progress", "completed"]).optional(),
  conclusion: z
    .enum(["success", "failure", "neutral", "cancelled", "skipped", "timed_out", "action_required"])
    .optional(),
  output: z
    .strictObject({
      title: z.string().min(1),
      summary: bytes(65_535),
      text: bytes(65_535).optional(),
      annotations: z.array(annotation).max(50).optional(),
    })
    .optional(),
});
const concluded = (schema) =>
  schema.refine((check) => check.status !== "completed" || check.conclusion, "a completed check needs a conclusion");
const commentFields = z.strictObject({ body: z.string().min(1).max(65_536) });
const issueFields = z.strictObject({ title: z.string().min(1).max(256), body: z.string().max(65_536).optional() });
const issueChanges = issueFields.partial().extend({
  state: z.enum(["open", "closed"]).optional(),
  state_reason: z.enum(["completed", "not_planned", "duplicate", "reopened"]).optional(),
});

/** GitHub's checks, issues, and the comments of one pull request. With `enterprise` it is served under /api/v3. */
export async function startGitHub({ enterprise = false } = {}) {
  let lastId = 100;
  const faults = [];
  const github = {
    apiUrl: "",
    serverUrl: enterprise ? "https://git.acme.test" : "https://github.com",
    headSha: HEAD_SHA,
    comments: [],
    checks: [],
    /** Oldest first. Those with `pull_request` are pull requests, which GitHub lists as issues too. */
    issues: [],
    addIssue(login, fields) {
      const issue = { number: ++lastId, state: "open", body: null, user: { login }, comments: [], ...fields };
      github.issues.push(issue);
      return issue;
    },
    /** `{ route, body, status }` of every request, with ids in the route written as `:id`. */
    requests: [],
    addComment(login, body, thread = github.comments) {
      const comment = { id: ++lastId, body, user: { login, type: login.endsWith("[bot]") ? "Bot" : "User" } };
      thread.push(comment);
      return comment;
    },
    /** Fails `times` requests of a route, after letting `skip` through. With `applied` they take effect all the same. */
    fail(route, { status, message = "Server Error", headers = {}, times = 1, skip = 0, applied = false }) {
      faults.push({ route, status, message, headers, times, skip, applied });
    },
    requestsTo: (route) => github.requests.filter((request) => request.route === route),
    /** Called with each request's route before it is served. */
    onRequest: (_route) => {},
    close: () => server.close(),
  };

  const prefix = enterprise ? "/api/v3" : "";
  const app = new Hono();
  app.notFound((c) => c.json({ message: "Not Found" }, 404));
  app.onError((error, c) =>
    c.json({ message: `Validation Failed: ${error.message}` }, error instanceof z.ZodError ? 422 : 500),
  );

  app.use(async (c, next) => {
    const path = c.req.path
      .replace(`${prefix}/repos/${REPOSITORY}`, "")
      .replace(/\/(\d+|[0-9a-f]{40})(?=\/|$)/g, "/:id");
    const text = await c.req.text();
    const request = { route: `${c.req.method} ${path}`, body: text ? JSON.parse(text) : undefined, status: 0 };
    github.requests.push(request);
    github.onRequest(request.route);
    const grant = GRANTS[c.req.header("authorization")?.replace(/^(token|bearer) /i, "")];
    const isOnIssue = /\/issues(\/\d+|$)/.test(c.req.path) && !c.req.path.includes(`/issues/${PULL_NUMBER}/`);
    const needs = path.includes("check-runs") ? "checks" : isOnIssue ? "issues" : "pull-requests";
    const isWrite = c.req.method !== "GET" && !path.endsWith("/graphql");
    const fault = faults.find((it) => it.route === request.route && it.times > 0 && it.skip-- <= 0);
    c.set("body", request.body);
    c.set("login", grant?.login);

    if (!grant) c.res = c.json({ message: "Bad credentials" }, 401);
    else if (isWrite && !grant.writes.includes(needs))
      c.res = c.json({ message: "Resource not accessible by integration" }, 403);
    else if (!fault || fault.applied) await next();
    if (fault) {
      fault.times--;
      c.res = Response.json({ message: fault.message }, { status: fault.status, headers: fault.headers });
    }
    request.status = c.res.status;
  });

  app.post(enterprise ? "/api/graphql" : "/graphql", (c) => c.json({ data: { viewer: { login: c.get("login") } } }));

  const repo = app.basePath(`${prefix}/repos/${REPOSITORY}`);
  const byId = (items, handle) => (c) => {
    const item = items.find(({ id, number }) => (id ?? number) === Number(c.req.param("id")));
    return item ? handle(c, item) : c.notFound();
  };

  repo.get(`/pulls/${PULL_NUMBER}`, (c) => c.json({ number: PULL_NUMBER, head: { sha: github.headSha } }));
  repo.get(`/issues/${PULL_NUMBER}/comments`, (c) => c.json(pageOf(c, github.comments)));
  repo.post(`/issues/${PULL_NUMBER}/comments`, (c) =>
    c.json(github.addComment(c.get("login"), commentFields.parse(c.get("body")).body), 201),
  );
  // As on GitHub, write access is enough to change anyone's comment.
  repo.patch(
    "/issues/comments/:id",
    byId(github.comments, (c, comment) => c.json(Object.assign(comment, commentFields.parse(c.get("body"))))),
  );
  repo.delete(
    "/issues/comments/:id",
    byId(github.comments, (c, comment) => {
      github.comments.splice(github.comments.indexOf(comment), 1);
      return c.body(null, 204);
    }),
  );

  const shownIssue = (issue) => ({ ...issue, comments: issue.comments.length });
  repo.get("/issues", (c) => {
    const { state = "open", direction = "desc" } = c.req.query();
    const issues = github.issues.filter((issue) => state === "all" || issue.state === state);
    return c.json(pageOf(c, direction === "asc" ? issues : issues.toReversed()).map(shownIssue));
  });
  repo.post("/issues", (c) =>
    c.json(shownIssue(github.addIssue(c.get("login"), issueFields.parse(c.get("body")))), 201),
  );
  repo.patch(
    "/issues/:id",
    byId(github.issues, (c, issue) => c.json(shownIssue(Object.assign(issue, issueChanges.parse(c.get("body")))))),
  );
  repo.get(
    "/issues/:id/comments",
    byId(github.issues, (c, issue) => c.json(pageOf(c, issue.comments))),
  );
  repo.post(
    "/issues/:id/comments",
    byId(github.issues, (c, issue) =>
      c.json(github.addComment(c.get("login"), commentFields.parse(c.get("body")).body, issue.comments), 201),
    ),
  );

  repo.post("/check-runs", (c) => {
    const fields = concluded(checkFields).parse(c.get("body"));
    const check = updateCheck(
      { id: ++lastId, status: "queued", conclusion: null, output: {}, annotations: [] },
      fields,
    );
    github.checks.push(check);
    return c.json(shownCheck(check), 201);
  });
  repo.patch(
    "/check-runs/:id",
    byId(github.checks, (c, check) => {
      const fields = concluded(checkFields.omit({ head_sha: true }).partial()).parse(c.get("body"));
      return c.json(shownCheck(updateCheck(check, fields)));
    }),
  );
  repo.get(
    "/check-runs/:id",
    byId(github.checks, (c, check) => c.json(shownCheck(check))),
  );
  repo.get("/commits/:sha/check-runs", (c) => {
    const name = c.req.query("check_name");
    const checks = github.checks.filter((it) => it.head_sha === c.req.param("sha") && (!name || it.name === name));
    return c.json({ total_count: checks.length, check_runs: pageOf(c, checks.toReversed()).map(shownCheck) });
  });

  const server = await listen(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  github.apiUrl = server.url + prefix;
  return github;
}

function updateCheck(check, { output, ...fields }) {
  const { annotations = [], ...shown } = output ?? check.output;
  check.annotations.push(...annotations);
  return Object.assign(check, fields, { output: shown }, fields.conclusion && { status: "completed" });
}

function shownCheck({ annotations, ...check }) {
  return { ...check, output: { ...check.output, annotations_count: annotations.length } };
}

function pageOf(c, items) {
  const size = Math.min(Number(c.req.query("per_page") ?? 30), 100);
  const page = Number(c.req.query("page") ?? 1);
  if (page * size < items.length) {
    const next = new URL(c.req.url);
    next.searchParams.set("page", String(page + 1));
    c.header("link", `<${next}>; rel="next"`);
  }
  return items.slice((page - 1) * size, page * size);
}
