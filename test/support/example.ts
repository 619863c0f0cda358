import { cpSync } from "node:fs";
import { basename, join } from "node:path";
import { makeProject, REPOSITORY } from "./project.ts";
import { freePort } from "./server.ts";

/** A copy of an example outside the checkout, and the environment that gives its agent a port of its own. */
export async function copyExample(name = "kayak-hire", portVariable = "KAYAK_PORT") {
  const cwd = makeProject();
  const filter = (path: string) => ![".tableread", ".env"].includes(basename(path));
  cpSync(join(REPOSITORY, "examples", name), cwd, { recursive: true, filter });
  return { cwd, env: { [portVariable]: String(await freePort()) } };
}
