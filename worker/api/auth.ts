import type { Context, MiddlewareHandler } from "hono";
import { timingSafeEqual } from "hono/utils/buffer";
import type { Settings } from "../host.ts";
import { HttpError } from "../http-error.ts";
import type { Principal } from "../principal.ts";
import type { workflowVerifier } from "./oidc.ts";

declare module "hono" {
  interface ContextVariableMap {
    principal: Principal;
  }
}

const JWT = /^[\w-]+\.[\w-]+\.[\w-]*$/;
const ALLOW_LISTS = "TABLEREAD_ALLOWED_REPOSITORY_IDS or TABLEREAD_ALLOWED_OWNER_IDS";

export function bearerToken(context: Context): string | undefined {
  return /^Bearer +(.+)$/i.exec(context.req.header("Authorization") ?? "")?.[1];
}

/** Sets `principal` for the routes after it, or refuses the request. One that is given to `app.fetch` is trusted. */
export function authentication({ apiToken, oidc }: Settings): MiddlewareHandler {
  let verifyWorkflow: ReturnType<typeof workflowVerifier> | undefined;

  async function identify(token: string | undefined, origin: string): Promise<Principal> {
    if (!apiToken && !oidc)
      throw new HttpError(401, `This Worker has no TABLEREAD_API_TOKEN, ${ALLOW_LISTS}, so it refuses every request.`);
    if (!token)
      throw new HttpError(
        401,
        "Send the Worker's TABLEREAD_API_TOKEN, or an OIDC token, as `Authorization: Bearer …`.",
      );
    if (apiToken && (await timingSafeEqual(token, apiToken))) return { kind: "operator" };
    if (!JWT.test(token)) throw new HttpError(401, "The token is not this Worker's TABLEREAD_API_TOKEN.");
    if (!oidc) throw new HttpError(401, `This Worker takes no OIDC token until ${ALLOW_LISTS} is set.`);
    verifyWorkflow ??= (await import("./oidc.ts")).workflowVerifier(oidc);
    return verifyWorkflow(token, origin);
  }

  return async (context, next) => {
    const known: Principal | undefined = context.env?.principal;
    context.set("principal", known ?? (await identify(bearerToken(context), new URL(context.req.url).origin)));
    await next();
  };
}
