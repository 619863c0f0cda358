// The Worker, with ways to crash its objects. It is never deployed.
import type { Env } from "../../worker/cloudflare/host.ts";
import * as real from "../../worker/index.ts";

const REASON = "crashed on purpose";

type Crashable = { getByName(name: string): { crash(): Promise<void> } };

export class Project extends real.Project {
  crash() {
    this.ctx.abort(REASON);
  }
}

export class Run extends real.Run {
  crash() {
    this.ctx.abort(REASON);
  }
}

export class Runner extends real.Runner {
  crash() {
    this.ctx.abort(REASON);
  }

  /** The Runner whose number is in `DEAD_RUNNER` never wakes, or with "all" none does. */
  override call(method: string, args: unknown[], depth?: number) {
    const { DEAD_RUNNER = "" } = this.env as { DEAD_RUNNER?: string };
    if (method === "wake" && [String(args[1]), "all"].includes(DEAD_RUNNER)) return;
    return super.call(method, args, depth);
  }
}

export default {
  /** `/crash/BINDING/NAME` crashes that object, and answers whether it did. */
  async fetch(request: Request, env: Env & Record<string, Crashable>) {
    const [, route, binding = "", name = ""] = new URL(request.url).pathname.split("/");
    if (route !== "crash") return real.default.fetch(request, env);
    const crashed = await env[binding]
      ?.getByName(name)
      .crash()
      .catch((error: Error) => error.message.includes(REASON));
    return Response.json(crashed === true);
  },
};
