import { timingSafeEqual } from "hono/utils/buffer";
import type { Settings } from "../host.ts";
import { Refusal } from "../refusal.ts";

export async function authenticate(authorization: string | undefined, { apiToken }: Settings): Promise<void> {
  if (!apiToken) throw new Refusal(401, "This Worker has no TABLEREAD_API_TOKEN, so it refuses every request.");
  const token = /^Bearer +(.+)$/i.exec(authorization ?? "")?.[1];
  if (!token) throw new Refusal(401, "Send the Worker's TABLEREAD_API_TOKEN as `Authorization: Bearer …`.");
  if (!(await timingSafeEqual(token, apiToken)))
    throw new Refusal(401, "The token is not this Worker's TABLEREAD_API_TOKEN.");
}
