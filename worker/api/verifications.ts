import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { DEFAULT_PROJECT } from "../../core/run/request.ts";
import { verifyRequest } from "../../core/types/verification.ts";
import { LIMITS, megabytes } from "../../core/util/limits.ts";
import type { Host } from "../host.ts";
import { HttpError } from "../http-error.ts";
import { hasRight, projectFor } from "../principal.ts";
import { readRequest } from "../validation.ts";
import { answeredIn, sharedObject } from "./hand-over.ts";

/** The route /v1/verifications. */
export function verificationRoutes(host: Host): Hono {
  const tooLarge = () => {
    throw new HttpError(413, `The request is larger than the limit of ${megabytes(LIMITS.uploadBytes)}.`);
  };
  const limit = bodyLimit({ maxSize: LIMITS.uploadBytes, onError: tooLarge });
  return new Hono().post("/", answeredIn(host, sharedObject), limit, async (context) => {
    const request = readRequest(verifyRequest, new Uint8Array(await context.req.arrayBuffer()));
    const principal = context.get("principal");
    const project = host.project(projectFor(principal, request.project) ?? DEFAULT_PROJECT);
    return context.json(await project.verify(request, hasRight(principal, "representsBranch")));
  });
}
