import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import * as z from "zod";
import { tryParseJson } from "../../core/json.ts";
import { LIMITS, megabytes } from "../../core/limits.ts";
import { verifyRequest } from "../../core/result/verification.ts";
import type { Host } from "../host.ts";
import { may, projectFor } from "../principal.ts";
import { Refusal } from "../refusal.ts";
import { DEFAULT_PROJECT } from "../run/intake.ts";

export function verificationRoutes(host: Host): Hono {
  const tooLarge = () => {
    throw new Refusal(413, `The request is larger than the limit of ${megabytes(LIMITS.uploadBytes)}.`);
  };
  return new Hono().post("/", bodyLimit({ maxSize: LIMITS.uploadBytes, onError: tooLarge }), async (context) => {
    const parsed = verifyRequest.safeParse(tryParseJson(await context.req.text()));
    if (!parsed.success) throw new Refusal(400, z.prettifyError(parsed.error));
    const principal = context.get("principal");
    const project = host.project(projectFor(principal, parsed.data.project) ?? DEFAULT_PROJECT);
    return context.json(await project.verify(parsed.data, may(principal, "speaksForBranch")));
  });
}
