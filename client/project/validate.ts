import { ProjectFiles } from "../../core/config/files.ts";
import { Problems } from "../../core/config/problems.ts";
import { type Diagnostic, InvalidInput } from "../../core/types/diagnostic.ts";
import type { ProjectLocation, Selection } from "../types.ts";
import { Checkout } from "./checkout.ts";
import { locateProject } from "./locate.ts";
import { type PreparedSuite, prepareSuite } from "./prepare.ts";
import { unusedFileWarnings } from "./unused-files.ts";

export interface ValidationSummary {
  scenarios: number;
  files: number;
  suites: string[];
  /** Likely mistakes, which do not stop a run. */
  warnings: Diagnostic[];
}

/** Checks every suite, or the one that is asked for, without needing any secret. It throws `InvalidInput`. */
export async function validateProject(options: ProjectLocation & Selection): Promise<ValidationSummary> {
  const narrowed =
    options.suite !== undefined || [options.paths, options.tags, options.names].some((filter) => filter?.length);
  const [problems, warnings] = [new Problems(), new Problems()];
  let prepared: PreparedSuite | undefined;
  const [scenarios, files, suites] = [new Set<string>(), new Set<string>(), [] as string[]];
  for (const suite of narrowed ? [options.suite] : suitesOf(options)) {
    try {
      prepared = prepareSuite({ ...options, suite }, true);
      const { compiled } = prepared;
      for (const warning of compiled.warnings) warnings.add(warning);
      suites.push(compiled.suite);
      for (const { name, at } of compiled.scenarios) {
        scenarios.add(`${at.file}\n${name}`);
        files.add(at.file);
      }
    } catch (error) {
      if (!(error instanceof InvalidInput)) throw error;
      for (const diagnostic of error.diagnostics) problems.add(diagnostic);
    }
  }
  problems.throwIfAny();
  // The unused files are the same for every suite.
  for (const warning of prepared ? await unusedFileWarnings(prepared) : []) warnings.add(warning);
  return { scenarios: scenarios.size, files: files.size, suites, warnings: warnings.sorted() };
}

/** The names of the config's suites, or one `undefined` for a config that has only the default suite. */
export function suitesOf(options: ProjectLocation): (string | undefined)[] {
  const { root, configPath } = locateProject(options);
  const config = new ProjectFiles(new Checkout(root), new Problems()).single(configPath);
  const names =
    config
      ?.at("suites")
      .entries()
      .map(([name]) => name) ?? [];
  return names.length > 0 ? names : [undefined];
}
