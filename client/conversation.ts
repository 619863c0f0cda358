import type { Entry } from "../core/result/transcript.ts";
import { Secrets } from "../core/secrets.ts";
import type { Scenario, Step } from "../core/suite/plan.ts";
import { advanceTrial } from "../core/trial/advance.ts";
import { endConversation } from "../core/trial/state.ts";
import { openLoneTrial } from "../embedded/lone-trial.ts";
import { LocalAgents } from "./local-agents.ts";
import type { PreparedSuite } from "./prepare.ts";

type Hosted = Awaited<ReturnType<typeof openLoneTrial>>;

/** A trial whose script is written as it is played. Nothing is stored, and all that it gives out is redacted. */
export class Conversation {
  readonly #hosted: Hosted;
  readonly #agents: LocalAgents;
  readonly #onEntry: (entry: Entry) => void;
  #told = 0;

  static async open(prepared: PreparedSuite, scenario: Scenario, signal: AbortSignal, onEntry: (entry: Entry) => void) {
    const agents = new LocalAgents(prepared);
    try {
      await agents.start(signal);
      return new Conversation(await openLoneTrial(prepared.compiled, scenario, signal), agents, onEntry);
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
    return this.redact({ transcript, endedBy, agentFault, error, notes });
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
    await this.#advanceUntil(() => this.isOver || (state.phase === "caller" && state.step === scenario.script.length));
  }

  /** Sends the teardown, and stops the agent. */
  async close(): Promise<void> {
    const { state } = this.#hosted.trial;
    try {
      if (!this.isOver) endConversation(state, "script");
      await this.#advanceUntil(() => state.phase !== "teardown");
    } finally {
      this.#hosted.close();
      await this.#agents.stop();
    }
  }

  async #advanceUntil(isThere: () => boolean): Promise<void> {
    const { trial } = this.#hosted;
    while (!isThere()) {
      const { retryInMs } = await advanceTrial(trial);
      for (const entry of this.redact(trial.state.transcript.slice(this.#told))) this.#onEntry(entry);
      this.#told = trial.state.transcript.length;
      // An interruption cuts the wait short, and the next step ends the trial.
      if (retryInMs !== undefined) await trial.io.sleep(retryInMs).catch(() => {});
    }
  }
}
