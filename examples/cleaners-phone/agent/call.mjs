// What both front ends share: the call's parameters, one answer at a time, and the wait for a silent caller.
import { Dialogue } from "./dialogue.mjs";

// Two faults that the agent's versions in tableread.yaml switch on.
export const HEEDS_INTERRUPTIONS = !process.env.IGNORE_INTERRUPTIONS;
const REPROMPTS = !process.env.NEVER_REPROMPT;

const PATIENCE_MS = 5000;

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

  /** Speaks what `think` comes up with, after any answer that is still being worked out. */
  answer(think) {
    this.stopWaiting();
    this.#reprompted = false;
    this.#queue = this.#queue
      .then(() => think(this.dialogue))
      .catch((error) => {
        console.error(error);
        return { say: "Sorry, something went wrong." };
      })
      .then((answer) => (answer ? this.#speak(answer) : this.awaitCaller()))
      .catch(console.error);
  }

  /** Starts the wait for the caller, once the agent has talked for another `talkingMs`. It asks once. */
  awaitCaller(talkingMs = 0) {
    this.stopWaiting();
    if (!REPROMPTS || this.#over || this.#reprompted) return;
    this.#timer = setTimeout(() => {
      this.answer((dialogue) => dialogue.reprompt());
      this.#reprompted = true;
    }, talkingMs + PATIENCE_MS);
  }

  stopWaiting() {
    clearTimeout(this.#timer);
  }

  end() {
    this.#over = true;
    this.stopWaiting();
  }
}
