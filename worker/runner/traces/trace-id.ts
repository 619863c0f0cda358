// A trace id that says which Runner waits for its spans, so that the Worker needs no table to route them. Of its 32 hex
// digits, 20 are the run's id, 3 the Runner's number, 4 a serial number and 5 a signature.
import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { RUN_ID_LENGTH } from "../../run/id.ts";
import type { RunnerIdentity } from "../play-trial.ts";

const RUNNER_DIGITS = 3;
const SERIAL_DIGITS = 4;
const SIGNED_DIGITS = RUN_ID_LENGTH + RUNNER_DIGITS + SERIAL_DIGITS;
const TRACE_ID_DIGITS = 32;

const hex = (value: number, digits: number) => (value % 16 ** digits).toString(16).padStart(digits, "0");

/** Makes and reads trace ids. The signature only saves calls to Runners: it is the bearer token that admits an export. */
export class TraceIds {
  /** Keyed once, since an export may hold hundreds of traces. */
  readonly #keyed: ReturnType<typeof hmac.create>;
  /** It starts anywhere, so that a Runner that has restarted does not repeat its ids. */
  #serial = Math.floor(Math.random() * 16 ** SERIAL_DIGITS);

  constructor(secretKey: string) {
    this.#keyed = hmac.create(sha256, utf8ToBytes(secretKey));
  }

  next({ runId, index }: RunnerIdentity): string {
    return this.#signed(runId + hex(index, RUNNER_DIGITS) + hex(this.#serial++, SERIAL_DIGITS));
  }

  /** The Runner that made this id. It gives nothing for all but one in a million of other ids. */
  runnerOf(traceId: string): RunnerIdentity | undefined {
    if (!/^[0-9a-f]{32}$/.test(traceId) || traceId !== this.#signed(traceId.slice(0, SIGNED_DIGITS))) return undefined;
    const index = Number.parseInt(traceId.slice(RUN_ID_LENGTH, RUN_ID_LENGTH + RUNNER_DIGITS), 16);
    return { runId: traceId.slice(0, RUN_ID_LENGTH), index };
  }

  #signed(digits: string): string {
    const signature = this.#keyed
      .clone()
      .update(utf8ToBytes(`trace id ${digits}`))
      .digest();
    return (digits + bytesToHex(signature)).slice(0, TRACE_ID_DIGITS);
  }
}
