import type { Scenario, Step } from "../core/play/plan.ts";
import { endConversation } from "../core/play/state.ts";
import { playUntil } from "../core/play/trial.ts";
import type { Entry } from "../core/types/transcript.ts";
import { Secrets } from "../core/util/secrets.ts";
import { openStandaloneTrial } from "../embedded/standalone-trial.ts";
import { LocalAgents } from "./local-agents.ts";
import type { PreparedSuite } from "./prepare.ts";

type Hosted = Awaited<ReturnType<typeof openStandaloneTrial>>;

/** A trial whose script is written as it is played. Nothing is stored, and all that it gives out is redacted. */
export class InteractiveTrial {
  readonly #hosted: Hosted;
  readonly #agents: LocalAgents;
  readonly #onEntry: (entry: Entry) => void;
  #shown = 0;

  static async open(prepared: PreparedSuite, scenario: Scenario, signal: AbortSignal, onEntry: (entry: Entry) => void) {
    const agents = new LocalAgents(prepared);
    try {
      await agents.start(signal);
      return new InteractiveTrial(await openStandaloneTrial(prepared.compiled, scenario, signal), agents, onEntry);
    } catch (error) {
      await agents.stop();
      throw error;
    }
  }

  private constructor(hosted: Hosted, agents: LocalAgents, onEntry: (entry: Entry) => void) {
    this.#hosted = hosted;
    this.#agents = agents;
    this.#onEntry = onEntry;
  }

  get state() {
    const { transcript, endedBy, agentFault, error, notes } = this.#hosted.trial.state;
    return this.redact({ transcript, endedBy, agentFault, error, notes: notes.map(({ message }) => message) });
  }

  /** Why the agent is given no `tools_url`, though it has mocks. */
  get unserved(): string[] {
    return this.redact(this.#hosted.unserved);
  }

  get isOver(): boolean {
    return this.#hosted.trial.state.endedBy !== undefined;
  }

  redact<T>(value: T): T {
    const { credentials = [] } = this.#hosted.trial.state;
    return new Secrets([...this.#agents.secrets, ...credentials]).redact(this.#hosted.hide(value));
  }

  /** Plays a step, up to the end of the agent's answer. */
  async play(step: Step): Promise<void> {
    const { state, scenario } = this.#hosted.trial;
    scenario.script.push(step);
    await this.#playUntil(() => this.isOver || (state.phase === "caller" && state.step === scenario.script.length));
  }

  /** Sends the teardown, and stops the agent. */
  async close(): Promise<void> {
    const { state } = this.#hosted.trial;
    try {
      if (!this.isOver) endConversation(state, "script");
      await this.#playUntil(() => state.phase !== "teardown");
    } finally {
      this.#hosted.close();
      await this.#agents.stop();
    }
  }

  async #playUntil(shouldPause: () => boolean): Promise<void> {
    await playUntil(this.#hosted.trial, { onProgress: () => this.#showNewEntries() }, shouldPause);
    this.#showNewEntries();
  }

  #showNewEntries(): void {
    const { transcript } = this.#hosted.trial.state;
    for (const entry of this.redact(transcript.slice(this.#shown))) this.#onEntry(entry);
    this.#shown = transcript.length;
  }
}
