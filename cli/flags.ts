import type { Connection, Place, Selection } from "../client/options.ts";
import { InvalidInput } from "../core/types/diagnostic.ts";
import { type Json, tryParseJson } from "../core/util/json.ts";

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

export interface ConnectionFlags {
  config?: string;
  project?: string;
  apiUrl?: string;
}

export function connectionOf({ config, project, apiUrl }: ConnectionFlags): Place & Connection {
  return {
    cwd: process.cwd(),
    env: process.env,
    config,
    project,
    apiUrl: (apiUrl ?? process.env.TABLEREAD_API_URL) || undefined,
    apiToken: async () => process.env.TABLEREAD_API_TOKEN || undefined,
  };
}

export function wholeNumber(flag: string, text: string | undefined, least: number, hint?: string): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d{1,15}$/.test(text) && Number(text) >= least) return Number(text);
  throw new InvalidInput([{ message: `${flag} takes a whole number of at least ${least}, not "${text}".`, hint }]);
}

export function dollars(flag: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d*\.?\d+$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidInput([{ message: `${flag} takes an amount of USD above 0, such as 2.50, not "${text}".` }]);
}

/** A value is text unless JSON spells it exactly so, which keeps `01234` and `1.50` as they were typed. */
export function variableOf(typed: string): [string, Json] {
  const [, name, text = ""] = /^([^=]+)=(.*)$/s.exec(typed) ?? [];
  if (!name) throw new InvalidInput([{ message: `--var takes name=value, not "${typed}"` }]);
  const value = tryParseJson(text);
  return [name, value != null && JSON.stringify(value) === text ? value : text];
}
