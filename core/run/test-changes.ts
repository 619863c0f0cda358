// How a pull request changes the tests themselves. A run that passes says little if it deleted the test that failed.
import picomatch from "picomatch/posix.js";
import * as z from "zod";
import type { GateSettings } from "../config/schema/config.ts";
import { writtenRubric } from "../grade/assertions/rubric.ts";
import { type CheckDefinition, checksOf, leafChecks } from "../grade/checks.ts";
import { codeFunction } from "../net/code-protocol.ts";
import type { DatasetRow, Scenario } from "../play/plan.ts";
import type { TestChange } from "../types/run.ts";
import { digest } from "../util/digest.ts";
import { canonicalJson, isObject } from "../util/json.ts";
import { passRateChangesOf, type ScenarioChange, withRowsGrouped } from "./dataset-changes.ts";
import type { StartRequest } from "./request.ts";

/** What a project remembers of a branch's tests. It is stored, so renaming a key needs a migration. */
export interface SuiteOutline {
  scenarios: ScenarioOutline[];
  /** Of a run from before outlines were stored, only some settings are known. */
  gate: Partial<GateSettings>;
}

export interface ScenarioOutline extends Pick<Scenario, "name" | "tags" | "minPassRate" | "critical"> {
  file: string;
  line: number;
  row?: Pick<DatasetRow, "dataset" | "file" | "line" | "minPassRate">;
  fingerprint: string;
  /** A digest of what it plays, without its checks. */
  setup: string;
  skipped: boolean;
  /** Absent if the run replaced it with `--trials`. */
  trials?: number;
  checks: CheckOutline[];
}

interface CheckOutline {
  name: string;
  /** Its value as JSON, which may be cut short. */
  shown: string;
  digest: string;
  /** For a check that runs code or has `context`: the digest without those of its files. */
  writtenDigest?: string;
  hasContext?: true;
  /** A number that falls when the check becomes easier to pass. */
  strictness?: number;
}

const compiledContext = z.array(z.object({ path: z.string(), digest: z.string() }));

const SHOWN_LENGTH = 120;
const MAX_DETAILS = 6;

interface OutlineContext {
  fingerprint: string;
  /** The run's start, which is left out of every value that uses `{{now}}`. */
  startedAt: string;
  hasOwnTrials: boolean;
}

export function outlineOf(
  scenario: Scenario,
  { fingerprint, startedAt, hasOwnTrials }: OutlineContext,
): ScenarioOutline {
  const { name, at, row, description, tags, skip, trials, minPassRate, critical, ...played } = scenario;
  const { script, assertions, criteria, onlyAnswers, ...settings } = played;
  const said = script.map(({ at: _, expect: __, ...step }) => step);
  const setup = digest(canonicalJson([said, settings]).replaceAll(startedAt, "")).slice(0, 12);
  const checks = checksOf(scenario).list.map((check) => {
    const json = canonicalJson(valueAsWritten(check)).replaceAll(startedAt, "{{now}}");
    const written = JSON.stringify(JSON.parse(json), (_, value) => withoutDigests(value));
    const shown = written.length > SHOWN_LENGTH ? `${written.slice(0, SHOWN_LENGTH).toWellFormed()}…` : written;
    return {
      name: check.name,
      shown,
      digest: digest(json).slice(0, 12),
      strictness: strictnessOf(check),
      ...(written !== json && { writtenDigest: digest(written).slice(0, 12) }),
      ...(leafChecks(check).some((leaf) => "criterion" in leaf && leaf.criterion.context) && {
        hasContext: true as const,
      }),
    };
  });
  return {
    name,
    tags,
    setup,
    file: at.file,
    line: at.line,
    row: row && { dataset: row.dataset, file: row.file, line: row.line, minPassRate: row.minPassRate },
    fingerprint,
    skipped: skip !== undefined,
    minPassRate,
    critical,
    checks,
    trials: hasOwnTrials ? trials : undefined,
  };
}

/** A `check` or a criterion without the digests that compiling added to it. Any other value stays as it is. */
function withoutDigests(value: unknown): unknown {
  if (!isObject(value)) return value;
  if ("criterion" in value && compiledContext.safeParse(value.files).success) return writtenRubric(value);
  const isCompiled = "run" in value && codeFunction.safeParse(value.function).success;
  return isCompiled ? { ...value, function: undefined } : value;
}

function valueAsWritten(check: CheckDefinition) {
  if ("assertion" in check) return check.assertion.value;
  if ("alternatives" in check) return check.value;
  const { text, minScore, context } = check.criterion;
  if (context) return { criterion: text, min_score: minScore, files: context };
  return minScore === undefined ? text : { min_score: minScore, text };
}

/** A score is a minimum, any other bare number is a limit, a list asks for each of its items, and an alternative is one more way to pass. */
function strictnessOf(check: CheckDefinition): number | undefined {
  if ("criterion" in check) return check.criterion.minScore;
  if ("alternatives" in check) return -check.alternatives.length;
  const { value } = check.assertion;
  if (typeof value === "number") return -value;
  return Array.isArray(value) ? value.length : 1;
}

/** How a run chose its scenarios. */
export type Selection = Pick<StartRequest, "paths" | "path_patterns" | "tags" | "names">;

/** Whether a run would have played this scenario of the base, had it still been there. A name that is missing is refused. */
function isSelected({ file, tags }: ScenarioOutline, selection: Selection): boolean {
  const { paths, path_patterns: patterns = paths, tags: wantedTags, names } = selection;
  const isMatch = (pattern: string) =>
    ["", ".", file].includes(pattern) || file.startsWith(`${pattern}/`) || picomatch.isMatch(file, pattern);
  const hasTag = !wantedTags?.length || wantedTags.some((tag) => tags.includes(tag));
  return !names?.length && hasTag && (!patterns?.length || patterns.some(isMatch));
}

/** Lists what was removed, skipped or edited, with whatever weakens the tests first. */
export function testChangesOf(base: SuiteOutline, here: SuiteOutline, selection: Selection): TestChange[] {
  const byName = new Map(here.scenarios.map((scenario) => [scenario.name, scenario]));
  // A row's name can change when another row takes the same one.
  const rows = new Map(here.scenarios.flatMap((one) => (one.row ? [[one.fingerprint, one] as const] : [])));
  const scenarios = base.scenarios.flatMap((before): ScenarioChange[] => {
    if (before.skipped) return [];
    const after = rows.get(before.fingerprint) ?? byName.get(before.name);
    const outline = after ?? before;
    const { file, line } = outline.row ?? outline;
    const change = (kind: TestChange["kind"], details: Detail[]) => [
      {
        outline,
        change: {
          kind,
          scenario: outline.name,
          file,
          line,
          weakens: kind !== "edited" || details.some(({ weakens }) => weakens),
          details: textsOf(details),
        },
      },
    ];
    if (!after) return isSelected(before, selection) ? change("removed", []) : [];
    if (after.skipped) return change("skipped", []);
    const details = editsOf(before, after);
    return details.length > 0 ? change("edited", details) : [];
  });
  const all = [
    ...gateChangesOf(base.gate, here.gate),
    ...passRateChangesOf(base.scenarios, here.scenarios),
    ...withRowsGrouped(scenarios, base.scenarios),
  ];
  return all.sort((a, b) => Number(b.weakens) - Number(a.weakens));
}

/** For each scenario here, whether the base lacks it or has it with other settings. */
export function editedScenarios(base: SuiteOutline, here: SuiteOutline): boolean[] {
  const byFingerprint = new Map(base.scenarios.map((scenario) => [scenario.fingerprint, scenario]));
  return here.scenarios.map((after) => {
    const before = byFingerprint.get(after.fingerprint);
    return !before || editsOf(before, after).length > 0;
  });
}

interface Detail {
  text: string;
  weakens: boolean;
}

function textsOf(details: Detail[]): string[] {
  const texts = details.toSorted((a, b) => Number(b.weakens) - Number(a.weakens)).map(({ text }) => text);
  return texts.length > MAX_DETAILS
    ? [...texts.slice(0, MAX_DETAILS), `and ${texts.length - MAX_DETAILS} more`]
    : texts;
}

function editsOf(before: ScenarioOutline, after: ScenarioOutline): Detail[] {
  const threshold = (key: string, from: number | undefined, to: number | undefined): Detail[] =>
    from === undefined || to === undefined || from === to
      ? []
      : [{ text: `${to < from ? "lowered" : "raised"} ${key} from ${from} to ${to}`, weakens: to < from }];
  const critical = { text: after.critical ? "is now critical" : "is no longer critical", weakens: before.critical };
  const settings = [
    ...threshold("min_pass_rate", before.minPassRate, after.minPassRate),
    ...threshold("trials", before.trials, after.trials),
    ...(before.critical === after.critical ? [] : [critical]),
  ];
  if (before.fingerprint === after.fingerprint) return settings;
  const checks = checkEditsOf(before.checks, after.checks);
  const other = { text: `changed its ${after.row ? "cells, " : ""}script, mocks, settings or models`, weakens: false };
  return [...(before.setup !== after.setup || checks.length === 0 ? [other] : []), ...checks, ...settings];
}

function checkEditsOf(before: CheckOutline[], after: CheckOutline[]): Detail[] {
  const unmatched = [...after];
  const take = (isMatch: (check: CheckOutline) => boolean) => {
    const index = unmatched.findIndex(isMatch);
    return index < 0 ? undefined : unmatched.splice(index, 1)[0];
  };
  const gone = before.filter((old) => !take(({ name, digest }) => name === old.name && digest === old.digest));
  const edits = gone.map((old): Detail => {
    const replacement = take(({ name }) => name === old.name);
    if (!replacement) return { text: `lost the check ${old.name}: ${old.shown}`, weakens: true };
    if (old.writtenDigest && old.writtenDigest === replacement.writtenDigest)
      return { text: `changed ${old.hasContext ? "a file" : "the code"} of ${old.name}: ${old.shown}`, weakens: false };
    const weakens = (replacement.strictness ?? Number.NaN) < (old.strictness ?? Number.NaN);
    return {
      text: `${weakens ? "loosened" : "changed"} ${old.name} from ${old.shown} to ${replacement.shown}`,
      weakens,
    };
  });
  return [...edits, ...unmatched.map(({ name }) => ({ text: `gained a check ${name}`, weakens: false }))];
}

/** Any change to the gate's settings is listed first, since each of them can make it miss more. */
function gateChangesOf(before: SuiteOutline["gate"], after: SuiteOutline["gate"]): TestChange[] {
  const details = Object.entries(before).flatMap(([key, value]) => {
    const [from, to] = [value, after[key as keyof GateSettings]].map((setting) => JSON.stringify(setting));
    return from === to ? [] : [`changed ${key} from ${from} to ${to}`];
  });
  return details.length > 0 ? [{ kind: "gate", weakens: true, details }] : [];
}
