// What the failed checks are about. That is shown first, is cut last, and is never put down to chance.

import type { Entry } from "../../../core/types/transcript.ts";
import { asText } from "../../../core/util/json.ts";
import { readPhrase } from "../../../core/util/phrases.ts";
import type { CheckAtFault } from "../changes.ts";
import { tellsCaller } from "../fault-turn.ts";
import type { FieldChange } from "./fields.ts";
import { mentions, type Sides } from "./words.ts";

export class Concerns {
  readonly #text: string;
  readonly #causes: NonNullable<CheckAtFault["causes"]>;
  readonly #quotedTurns: Set<number>;

  constructor(checks: CheckAtFault[]) {
    this.#quotedTurns = new Set(checks.flatMap(({ evidence = [] }) => evidence.map(({ turn }) => turn)));
    this.#causes = checks.flatMap((check) => (check.failed_parts ?? [check]).flatMap(({ causes = [] }) => causes));
    // A check's `actual` is left out, since it quotes whole calls and answers, with all that is irrelevant in them.
    this.#text = [
      ...checks.flatMap(({ message, expected, evidence = [] }) => [message, expected, ...evidence.map((e) => e.quote)]),
      ...this.#causes.map(({ subject }) => subject),
    ].join("\n");
  }

  /** Whether a check names this tool, key or value. */
  names(word: string | undefined): boolean {
    return word !== undefined && mentions(this.#text, word);
  }

  /** Whether this entry of the failed conversation is the answer on a turn that the judge quoted. */
  quotes(entry: Entry | undefined): boolean {
    return entry?.role === "agent" && this.#quotedTurns.has(entry.turn);
  }

  namesKey({ path }: FieldChange): boolean {
    return this.names(path.findLast((step) => typeof step === "string"));
  }

  /** How many of a change's two values a check names. */
  valuesNamed({ before, after }: FieldChange): number {
    return [before, after].filter((value) => value !== undefined && this.names(asText(value))).length;
  }

  /** How much of a change the checks name. Its key counts as much as both of its values. */
  relevanceOf(change: FieldChange): number {
    return 2 * Number(this.namesKey(change)) + this.valuesNamed(change);
  }

  /** The required phrases that only the earlier answer has, and the forbidden ones that only the later one has. */
  phraseChanges(entries: Sides<Entry>): string[] {
    const notes = this.#causes.flatMap(({ kind, subject = "" }) => {
      const phrase = kind === "missing_phrase" || kind === "forbidden_phrase" ? readPhrase(subject) : undefined;
      if (phrase === undefined) return [];
      const [before, after] = entries.map((entry) => tellsCaller(entry, phrase));
      if (kind === "missing_phrase") return before && !after ? `does not say ${subject}` : [];
      return after && !before ? `says ${subject}` : [];
    });
    return [...new Set(notes)];
  }
}
