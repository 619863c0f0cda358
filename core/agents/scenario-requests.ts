// The requests that a scenario itself makes: its `setup`, its `teardown` and its `state` checks. A scenario cannot read
// the environment, so it gives a path, and the config says where that leads and with which credentials.
import * as z from "zod";
import { text } from "../util/field-schemas.ts";
import { hook, templatedUrl } from "./config.ts";

export const isPath = (url: string) => url.startsWith("/");

/** The keys that say where a scenario's request goes. */
export const targetKeys = {
  url: z
    .string()
    .refine((url) => isPath(url) || templatedUrl.safeParse(url).success, {
      error: `must be a path that starts with /, or an http:// or https:// URL with a fixed host. For a host that varies, use the agent's "services"`,
    })
    .describe(
      "A whole URL, or a path on the `service` or else on the agent's own host. Its path and query may contain `{{name}}`.",
    ),
  service: text.optional().describe("The name of one of the agent's `services`. `url` is then added to its URL."),
  headers: hook.shape.headers,
};
export type Target = z.infer<z.ZodObject<typeof targetKeys>>;

export const scenarioHook = hook.extend(targetKeys);
export type ScenarioHook = z.infer<typeof scenarioHook>;
