import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { LIMITS, megabytes } from "../../core/limits.ts";
import { verifyRequest } from "../../core/result/verification.ts";
import type { Host } from "../host.ts";
import { may, projectFor } from "../principal.ts";
import { Refusal } from "../refusal.ts";
import { DEFAULT_PROJECT, readRequest } from "../run/intake.ts";

export function verificationRoutes(host: Host): Hono {
  const tooLarge = () => {
    throw new Refusal(413, `The request is larger than the limit of ${megabytes(LIMITS.uploadBytes)}.`);
  };
  return new Hono().post("/", bodyLimit({ maxSize: LIMITS.uploadBytes, onError: tooLarge }), async (context) => {
    const request = readRequest(verifyRequest, new Uint8Array(await context.req.arrayBuffer()));
    const principal = context.get("principal");
    const project = host.project(projectFor(principal, request.project) ?? DEFAULT_PROJECT);
    return context.json(await project.verify(request, may(principal, "speaksForBranch")));
  });
}
