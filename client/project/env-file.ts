import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { decodeText } from "../../core/config/files.ts";
import { Problems } from "../../core/config/problems.ts";
import type { Environment } from "../types.ts";
import { contentOf } from "./checkout.ts";
import { pathFrom } from "./locate.ts";

/** The files that an agent in `cwd` may load by itself. The first one that sets a variable wins. */
export function agentEnvFiles(cwd: string): string[] {
  return [".env.development.local", ".env.local", ".env.development", ".env"].map((name) => join(cwd, name));
}

/** Reads the variables of a `.env` file in the repository at `root`. It throws `InvalidInput` unless it is UTF-8. */
export function readEnvFile(file: string, root: string): Environment {
  const problems = new Problems();
  const text = decodeText(pathFrom(root, file), contentOf(bytesOf(file)), problems);
  if (text === undefined) throw problems.toError();
  return parseEnv(text);
}

/** Reads what it can of a file in any encoding. That is enough to find secrets in a file that only the agent uses. */
export function scanEnvFile(file: string): Environment {
  return parseEnv(new TextDecoder().decode(bytesOf(file)).replace(/^\uFFFD+|\0/g, ""));
}

/** A file that does not exist is empty. `.env` is also a common name for a Python environment's folder. */
function bytesOf(file: string): Buffer {
  return statSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file) : Buffer.alloc(0);
}
