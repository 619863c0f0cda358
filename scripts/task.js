// Behind every npm script. It is plain JavaScript, since it first has to find a Node that can run TypeScript.
import { launch } from "../bin/launcher.js";

await launch(async () => (await import("./tasks.ts")).runTask(process.argv.slice(2)));
