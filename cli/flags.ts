import type { Place, Selection } from "../client/options.ts";
import { InvalidInput } from "../core/result/diagnostic.ts";

export interface SelectionFlags {
  config?: string;
  suite?: string;
  agent?: string;
  agentVersion?: string;
  tag?: string[];
  name?: string[];
}

export function selectionOf(paths: string[], flags: SelectionFlags): Place & Selection {
  return {
    cwd: process.cwd(),
    env: process.env,
    config: flags.config,
    paths: paths.length > 0 ? paths : undefined,
    suite: flags.suite,
    agent: flags.agent,
    version: flags.agentVersion,
    tags: flags.tag,
    names: flags.name,
  };
}

export function wholeNumber(flag: string, text: string | undefined, least: number, hint?: string): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d{1,15}$/.test(text) && Number(text) >= least) return Number(text);
  throw new InvalidInput([{ message: `${flag} takes a whole number of at least ${least}, not "${text}".`, hint }]);
}
