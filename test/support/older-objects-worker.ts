// The Worker just after an upgrade: its objects still run code that cannot answer a request, and states no depth.
import worker, * as objects from "../../worker/index.ts";

const older = (Base) =>
  class extends Base {
    call(method, args) {
      return super.call(method, args);
    }

    fetch() {
      if (Base !== objects.Run) throw new Error("Handler does not export a fetch() function.");
      return Response.json({ error: "This run is relayed by another client, or by none." }, { status: 403 });
    }
  };

export class Project extends older(objects.Project) {}
export class Run extends older(objects.Run) {}
export class Runner extends older(objects.Runner) {}

export default worker;
