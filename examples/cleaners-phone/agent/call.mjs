// What both front ends share: the call's parameters, one answer at a time, and the wait for a silent caller.
import { Dialogue } from "./dialogue.mjs";

// Two deliberate bugs, which the agent's versions in tableread.yaml switch on.
export const HANDLES_INTERRUPTIONS = !process.env.IGNORE_INTERRUPTIONS;
const REPROMPTS = !process.env.NEVER_REPROMPT;

const REPROMPT_AFTER_MS = 5000;

/** One phone call. It queues the answers, and re-prompts a caller who stays silent. */
export class Call {
  #speak;
  #queue = Promise.resolve();
  #timer;
  #over = false;
  #reprompted = false;

  /** Custom parameters come from the TwiML, never from the caller, so only a test sets `tools_url` and `now`. */
  constructor(callerId, { tools_url = process.env.SHOP_API_URL, now }, speak) {
    async function callTool(name, args) {
      const response = await fetch(`${tools_url}/${name}`, { method: "POST", body: JSON.stringify(args) });
      if (!response.ok) throw new Error(`${name} answered HTTP ${response.status}`);
      return response.json();
    }
    this.dialogue = new Dialogue({ callerId, now: new Date(now ?? Date.now()), callTool });
    this.#speak = speak;
    this.answer((dialogue) => dialogue.greet());
  }

  /** Speaks the answer that `respond` returns, after any earlier answer that is still in progress. */
  answer(respond) {
    this.stopWaiting();
    this.#reprompted = false;
    this.#queue = this.#queue
      .then(() => respond(this.dialogue))
      .catch((error) => {
        console.error(error);
        return { say: "Sorry, something went wrong." };
      })
      .then((answer) => (answer ? this.#speak(answer) : this.awaitCaller()))
      .catch(console.error);
  }

  /** Starts the wait for the caller, once the agent has talked for another `talkingMs`. It re-prompts only once. */
  awaitCaller(talkingMs = 0) {
    this.stopWaiting();
    if (!REPROMPTS || this.#over || this.#reprompted) return;
    this.#timer = setTimeout(() => {
      this.answer((dialogue) => dialogue.reprompt());
      this.#reprompted = true;
    }, talkingMs + REPROMPT_AFTER_MS);
  }

  stopWaiting() {
    clearTimeout(this.#timer);
  }

  end() {
    this.#over = true;
    this.stopWaiting();
  }
}
