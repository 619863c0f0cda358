import type { EncodedSpan } from "../../../core/net/otlp/span.ts";
import type { Trial } from "../../../core/play/state.ts";
import { SpanInbox } from "../../../core/play/traces/inbox.ts";
import { clientReceiver, type SpanReceiver, TrialTraces } from "../../../core/play/traces/index.ts";
import type { Host } from "../../host.ts";
import { secretKeyOf } from "../../storage/sealing.ts";
import type { RunnerContext, RunnerIdentity } from "../play-trial.ts";
import { TraceIds } from "./trace-id.ts";

/** Connects a Runner's trials to their spans, which reach either the client or, through the Worker, this Runner. */
export class RunnerTraces {
  readonly #host: Host;
  readonly #inbox = new SpanInbox();
  readonly #ids: TraceIds;

  constructor(host: Host) {
    this.#host = host;
    this.#ids = new TraceIds(secretKeyOf(host.settings));
  }

  receive(spans: EncodedSpan[]): void {
    this.#inbox.receive(spans);
  }

  /** The traces of the trial's present conversation. */
  of(trial: Trial, identity: RunnerIdentity, { tracedInClient, relayed, hasBudget }: RunnerContext): TrialTraces {
    const hasClient = relayed || !this.#host.openRelay;
    const own: SpanReceiver = {
      newTraceId: () => this.#ids.next(identity),
      open: async (request) => this.#inbox.open(request),
      collect: async (request) => ({ traces: await this.#inbox.collect(request, trial.io.signal) }),
    };
    const isInClient = hasClient && tracedInClient?.includes(trial.scenario.agent);
    return new TrialTraces(trial, isInClient ? clientReceiver(trial) : own, { hasBudget });
  }
}
