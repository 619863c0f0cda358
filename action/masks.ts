import { setSecret } from "@actions/core";
import { redact } from "../client/redact.ts";
import { SHORTEST_SECRET } from "../core/util/limits.ts";

/** The runner masks secrets in the log and the job summary, but not in what we send to the API or write to files. */
export class Masks {
  readonly #values: string[] = [];

  add(values: (string | undefined)[]): void {
    for (const value of values) {
      if (value === undefined || value.length < SHORTEST_SECRET) continue;
      setSecret(value);
      this.#values.push(value);
    }
  }

  redact<T>(data: T): T {
    return redact(data, this.#values);
  }
}
