import { createRemoteJWKSet, errors, type JWTVerifyGetKey, jwtVerify } from "jose";
import * as z from "zod";
import type { OidcSettings } from "../host.ts";
import { HttpError, isHttpError } from "../http-error.ts";
import type { Workflow } from "../principal.ts";

const BRANCH_EVENTS = ["push", "schedule", "workflow_dispatch"];
const BRANCH_REF = /^refs\/heads\//;
const MERGE_QUEUE_REF = /^refs\/heads\/gh-readonly-queue\/(.+)\/pr-\d+[^/]*$/;
const CLOCK_TOLERANCE_SECONDS = 30;

const id = z.string().regex(/^\d+$/);
const jobClaims = z.object({
  repository_id: id,
  repository_owner_id: id,
  event_name: z.string(),
  ref: z.string().min(1),
  sha: z.string(),
  head_ref: z.string().optional(),
  base_ref: z.string().optional(),
  ref_protected: z.union([z.string(), z.boolean()]).optional(),
});

/** Checks GitHub's OIDC tokens. It keeps the issuer's keys, so make one and use it for every request. */
export function workflowVerifier({ issuer, repositoryIds, ownerIds }: OidcSettings) {
  const keys = keysOf(issuer);
  return async (token: string, audience: string): Promise<Workflow> => {
    const { payload } = await jwtVerify(token, keys, {
      algorithms: ["RS256"],
      issuer,
      audience,
      requiredClaims: ["exp"],
      clockTolerance: CLOCK_TOLERANCE_SECONDS,
    }).catch((error: unknown) => {
      throw isHttpError(error) ? error : new HttpError(401, `The OIDC token ${problemOf(error, issuer, audience)}.`);
    });
    const claims = jobClaims.safeParse(payload).data;
    if (!claims) throw new HttpError(401, "The OIDC token is not that of a GitHub Actions job.");
    if (!repositoryIds.includes(claims.repository_id) && !ownerIds.includes(claims.repository_owner_id)) {
      throw new HttpError(
        403,
        `This repository may not use the Worker. Add ${claims.repository_id} to its TABLEREAD_ALLOWED_REPOSITORY_IDS, or ${claims.repository_owner_id} to its TABLEREAD_ALLOWED_OWNER_IDS.`,
      );
    }
    return workflowOf(claims);
  };
}

function keysOf(issuer: string): JWTVerifyGetKey {
  const published = createRemoteJWKSet(new URL(`${issuer}/.well-known/jwks`));
  return (header, token) =>
    published(header, token).catch((error: unknown) => {
      if (error instanceof errors.JWKSNoMatchingKey || error instanceof errors.JWKSMultipleMatchingKeys) throw error;
      const outage = new HttpError(503, `The Worker could not get the signing keys of ${issuer}. Try again shortly.`);
      outage.retryAfterSeconds = 1;
      throw outage;
    });
}

function problemOf(error: unknown, issuer: string, audience: string): string {
  if (error instanceof errors.JWTExpired) return "has expired";
  if (!(error instanceof errors.JWTClaimValidationFailed)) return `is not signed by ${issuer}`;
  if (error.claim === "aud") return `is not for the audience ${audience}`;
  return error.claim === "iss" ? `was not issued by ${issuer}` : `has an invalid "${error.claim}" claim`;
}

function workflowOf(claims: z.infer<typeof jobClaims>): Workflow {
  const { event_name: event, ref } = claims;
  const representsBranch = BRANCH_EVENTS.includes(event) && BRANCH_REF.test(ref);
  // A tag keeps its whole ref, so that it is never taken for the branch of the same name.
  const branch = (claims.head_ref || ref).replace(BRANCH_REF, "");
  const base = claims.base_ref || (event === "merge_group" ? MERGE_QUEUE_REF.exec(ref)?.[1] : undefined);
  return {
    kind: "workflow",
    // By id, since a name can be given up and registered by someone else.
    project: `github:${claims.repository_id}`,
    scope: representsBranch ? ref : `${event} ${ref} ${branch}`,
    branch,
    base: base?.replace(BRANCH_REF, ""),
    commit: claims.sha,
    representsBranch,
    // No claim names the default branch. A schedule runs on no other, and not everyone can push to a protected one.
    setsRetention: representsBranch && (event === "schedule" || String(claims.ref_protected) === "true"),
  };
}
