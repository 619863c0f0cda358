// The Worker, with ways to crash its objects. It is never deployed.
import * as real from "../../worker/index.ts";

function crashable(Base) {
  return class extends Base {
    crash() {
      this.ctx.abort("crashed on purpose");
    }
  };
}

export class Project extends crashable(real.Project) {}
export class Run extends crashable(real.Run) {}
export class Runner extends crashable(real.Runner) {
  /** The Runner of this number never wakes, or with "all" none does. */
  call(method, args) {
    if (method === "wake" && [String(args[1]), "all"].includes(this.env.DEAD_RUNNER)) return;
    return super.call(method, args);
  }
}

export default {
  async fetch(request, env) {
    const [, route, binding, name] = new URL(request.url).pathname.split("/");
    if (route !== "crash") return real.default.fetch(request, env);
    const crashed = await env[binding]
      .getByName(name)
      .crash()
      .catch((error) => error.message.includes("on purpose"));
    return Response.json(crashed === true);
  },
};
