import type { Diagnostic } from "../core/types/diagnostic.ts";
import type { RunResult } from "../core/types/run.ts";
import { AT_FAULT, type Finding, findings, frequency } from "../report/findings.ts";
import { ruling } from "../report/standing.ts";
import { clipBytes, oneLine, printable } from "../report/text.ts";

/** Three such parts stay under the 4,096 characters at which the runner cuts a log annotation. */
const PART_BYTES = 1200;

export interface Annotation {
  file: string;
  line: number;
  level: "failure" | "warning";
  title: string;
  message: string;
}

/** The most important first. */
export function resultAnnotations(result: RunResult): Annotation[] {
  return findings(result).map(annotate);
}

function annotate(finding: Finding): Annotation {
  const { scenario, span, level, source, assertion, expected, actual, turn } = finding;
  return {
    file: span.file,
    line: span.line,
    level,
    title: oneLine(`${scenario.name}: ${source ? AT_FAULT[source] : assertion}`),
    message: messageOf([
      finding.headline,
      expected && `Expected: ${expected}`,
      actual && `Actual: ${actual}`,
      [turn !== undefined && `Turn ${turn}`, frequency(finding)].filter(Boolean).join(", "),
      finding.kind === "failure" ? ruling(scenario) : undefined,
    ]),
  };
}

export function diagnosticAnnotations(diagnostics: Diagnostic[]): Annotation[] {
  return diagnostics.flatMap(({ file, line = 1, message, hint }) =>
    file
      ? [{ file, line, level: "failure", title: "Tableread cannot run this", message: messageOf([message, hint]) }]
      : [],
  );
}

function messageOf(parts: (string | undefined)[]): string {
  return parts.flatMap((part) => (part ? clipBytes(printable(part), PART_BYTES) : [])).join("\n");
}
