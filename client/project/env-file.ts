import { readFileSync, statSync } from "node:fs";
import { parseEnv } from "node:util";
import { decodeText } from "../../core/config/files.ts";
import { Problems } from "../../core/config/problems.ts";
import type { Environment } from "../types.ts";
import { contentOf } from "./checkout.ts";

/** Reads the variables of a `.env` file, if it exists. It throws `InvalidInput`, naming `shownPath`, unless it is UTF-8. */
export function readEnvFile(file: string, shownPath = file): Environment {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return {};
  const problems = new Problems();
  const text = decodeText(shownPath, contentOf(readFileSync(file)), problems);
  if (text === undefined) throw problems.toError();
  return parseEnv(text);
}
