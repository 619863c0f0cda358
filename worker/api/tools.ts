import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { LIMITS, megabytes } from "../../core/util/limits.ts";
import type { Host, Settings } from "../host.ts";
import { isGenuine, TRIALS_PATH } from "../runner/tools/address.ts";
import type { ToolRequest, ToolResponse } from "../runner/tools/endpoints.ts";
import { answeredIn } from "./hand-over.ts";

/** The part of a host that serving mocks needs. */
export interface ToolHost extends Pick<Host, "handOver"> {
  settings: Pick<Settings, "secretKey">;
  runner(runId: string, index: number): { serveTools(request: ToolRequest): Promise<ToolResponse | undefined> };
}

const TRIAL = `${TRIALS_PATH}/:run/:runner/:token`;

export function noSuchTrial(context: Context): Response {
  const error =
    "No conversation has this URL. Use the URL that came with the current turn. It stops working when its trial ends.";
  return context.json({ error }, 404);
}

/** The routes of each trial's `tools_url` and `mcp_url`. The token in the path is their only authentication. */
export function toolRoutes(host: ToolHost): Hono {
  const routes = new Hono();
  const tooLarge = (context: Context) =>
    context.json({ error: `The call is larger than the limit of ${megabytes(LIMITS.toolCallBytes)}.` }, 413);

  async function forward(context: Context, isFromGateway?: true): Promise<Response> {
    const { run = "", runner = "", token = "", tool } = context.req.param();
    // A copy, since an object with no prototype cannot be sent to a Durable Object.
    const headers = { ...context.req.header() };
    const request = { token, tool, isFromGateway, method: context.req.method, headers };
    const body = await context.req.text();
    const answer = await host.runner(run, Number(runner)).serveTools({ ...request, body });
    return answer ? new Response(answer.body || null, answer) : noSuchTrial(context);
  }

  routes.use(`${TRIAL}/*`, async (context, next) => {
    const { run, runner, token } = context.req.param();
    const { secretKey } = host.settings;
    return secretKey && (await isGenuine(token, secretKey, run, runner)) ? next() : noSuchTrial(context);
  });
  routes.use(
    `${TRIAL}/*`,
    answeredIn(host, ({ req }) => ({ run: req.param("run") ?? "", runner: Number(req.param("runner")) })),
  );
  routes.use(`${TRIAL}/*`, bodyLimit({ maxSize: LIMITS.toolCallBytes, onError: tooLarge }));
  routes.post(`${TRIAL}/tools/:tool{.+}`, (context) => forward(context));
  routes.all(`${TRIAL}/mcp`, (context) => forward(context));
  routes.post(`${TRIAL}/gateway`, (context) => forward(context, true));
  routes.all(`${TRIAL}/*`, (context) =>
    context.json({ error: "Call a tool with POST {tools_url}/{tool}, and its arguments as the JSON body." }, 405, {
      Allow: "POST",
    }),
  );
  routes.all(`${TRIALS_PATH}/*`, noSuchTrial);
  return routes;
}
