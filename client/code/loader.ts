import { dirname } from "node:path";
import type { JitiOptions } from "jiti";

export const TYPESCRIPT = /\.[cm]?tsx?$/;

/** How the user's files are resolved, both to run them and to follow their imports. */
export function loaderOptions(file: string): JitiOptions {
  return { tsconfigPaths: dirname(file), jsx: { runtime: "automatic" }, fsCache: false };
}
