import { Fault } from "../types/fault.ts";
import type { ReportedCall } from "../types/messages.ts";

/** A fault in mid-answer. It quotes the words that had arrived, and carries the calls for the transcript. */
export class BrokenTurn extends Fault {
  readonly calls: ReportedCall[];

  constructor({ blame, message, traits }: Fault, words: string[], calls: ReportedCall[] = []) {
    const said = words.join("\n");
    super(blame, said.trim() === "" ? message : `${message} Its words so far: ${said}`, traits);
    this.calls = calls;
  }
}
