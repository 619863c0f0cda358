import { dirname, join } from "pathe";
import picomatch from "picomatch/posix.js";
import { InvalidInput } from "../types/diagnostic.ts";
import { asList } from "../util/json.ts";
import { startCompilation } from "./compilation.ts";
import type { Repository } from "./files.ts";
import { holdsReference } from "./secrets/variables.ts";
import { chooseSuite, DEFAULT_PATTERN, scenarioFilesOf } from "./selection.ts";

/** The files that all the suites of a config deal with, together. */
export interface SuiteReach {
  /** The files that some suite reads. */
  files: Set<string>;
  /** The patterns that choose them, as they are written. */
  patterns: string[];
  /** Whether some suite reads the file, or leaves it out on purpose with a `!` pattern. */
  covers(path: string): boolean;
}

/** Works out a config's reach. Mistakes in the config are not reported, and one that cannot be read covers nothing. */
export function suiteReachOf(
  config: string,
  repository: Repository,
  environment: Record<string, string | undefined>,
): SuiteReach {
  const [files, patterns] = [new Set<string>(), new Set<string>()];
  try {
    const compilation = startCompilation(config, { repository, environment, willRun: false });
    const names = compilation.config.at("suites").entries();
    for (const [name] of names.length > 0 ? names : [[undefined]]) {
      const suite = chooseSuite(name, compilation);
      if (!suite) continue;
      for (const pattern of asList(suite.scenarios ?? DEFAULT_PATTERN)) patterns.add(pattern);
      for (const path of scenarioFilesOf(suite, compilation)) files.add(path);
    }
  } catch (error) {
    if (!(error instanceof InvalidInput)) throw error;
  }
  // A pattern with an unset variable may match anything in the variable's place.
  const isCovered = [...patterns]
    .filter((pattern) => pattern.startsWith("!") || holdsReference(pattern))
    .map((pattern) =>
      pattern
        .replace(/^!/, "")
        .replaceAll("\\", "/")
        .replace(/\$\{[^}]*\}/g, "**"),
    )
    .map((pattern) => matcherOf(pattern, dirname(config)));
  return {
    files,
    patterns: [...patterns].filter((pattern) => !pattern.startsWith("!")),
    covers: (path) => files.has(path) || isCovered.some((matches) => matches(path)),
  };
}

/** A pattern is a file, a folder or a glob, and starts at `folder`. */
function matcherOf(pattern: string, folder: string): (path: string) => boolean {
  const { base, glob } = picomatch.scan(pattern);
  const start = join(folder, base).replace(/\/$/, "");
  const prefix = start === "." ? "" : `${start}/`;
  const matches = picomatch(glob || "**", { dot: true });
  return (path) => (!glob && path === start) || (path.startsWith(prefix) && matches(path.slice(prefix.length)));
}
