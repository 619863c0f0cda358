import { join } from "node:path";
import { Ajv2020, type ValidateFunction } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import * as z from "zod";
import type { ModelRequest } from "../../test/fakes/model.ts";
import { readJsonFile } from "./recordings.ts";

export interface GitHubRequest {
  route: string;
  body?: { output?: { annotations?: unknown[] } };
  status: number;
}

const ANNOTATED = "GitHub, with annotations";
const chatKind = (role: string, stream: boolean) => `Chat Completions, ${role}${stream ? ", streamed" : ""}`;

/** A kind of request that was never sent was never checked, which is a failure too. */
const REQUIRED = [
  ...["agent", "judge", "simulator"].flatMap((role) => [chatKind(role, false), chatKind(role, true)]),
  "GitHub, POST /check-runs",
  "GitHub, PATCH /check-runs/:id",
  "GitHub, POST /issues/:id/comments",
  "GitHub, PATCH /issues/comments/:id",
  "GitHub, POST /issues",
  "GitHub, PATCH /issues/:id",
  ANNOTATED,
];

/** Checks requests against the folder's schemas, and counts them by kind. */
export function requestChecker(directory: string) {
  const ajv = new Ajv2020({ strict: false, logger: false });
  formats.default(ajv);
  ajv.addSchema(readSchemas(join(directory, "openai-chat.schemas.json")), "openai");
  const chat = ajv.compile({ $ref: "openai#/components/schemas/CreateChatCompletionRequest" });
  const routes = new Map(
    Object.entries(readSchemas(join(directory, "github-requests.schemas.json"))).map(([route, schema]) => [
      route.replace("/repos/{owner}/{repo}", "").replace(/\{\w+\}/g, ":id"),
      ajv.compile(schema),
    ]),
  );
  const counts = new Map(REQUIRED.map((kind) => [kind, 0]));
  const violations = new Set<string>();
  const count = (kind: string) => counts.set(kind, (counts.get(kind) ?? 0) + 1);

  function check(kind: string, validate: ValidateFunction | undefined, body: unknown) {
    count(kind);
    if (!validate) violations.add(`${kind}: there is no schema for it`);
    else if (!validate(body)) violations.add(`${kind}: ${ajv.errorsText(validate.errors, { dataVar: "body" })}`);
  }

  return {
    counts,
    checkModel(requests: ModelRequest[]) {
      for (const { role, body, refused } of requests) {
        const kind = chatKind(role, body.stream === true);
        check(kind, chat, body);
        if (refused) violations.add(`${kind}: refused: ${refused}`);
      }
    },
    checkGitHub(requests: GitHubRequest[]) {
      for (const { route, body, status } of requests) {
        if (status >= 400) violations.add(`GitHub, ${route}: refused with ${status}`);
        // GraphQL is no part of the REST description.
        if (body && !route.endsWith("/graphql")) check(`GitHub, ${route}`, routes.get(route), body);
        if (body?.output?.annotations?.length) count(ANNOTATED);
      }
    },
    problems: () => [
      ...violations,
      ...REQUIRED.filter((kind) => !counts.get(kind)).map((kind) => `${kind}: none was sent`),
    ],
  };
}

function readSchemas(path: string): Record<string, object> {
  const schemas = readJsonFile(path, z.record(z.string(), z.looseObject({})));
  // Ajv refuses OpenAPI's `nullable` where no `type` stands beside it.
  return JSON.parse(JSON.stringify(schemas), (_key, value) =>
    typeof value?.nullable === "boolean" && !value.type ? { ...value, nullable: undefined } : value,
  );
}
