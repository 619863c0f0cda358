// What the agent says. It knows nothing of sockets or audio: each answer is `{ say, transferTo? }`.
const TIME_ZONE = "America/New_York";
const [OPENS, CLOSES] = [8, 18];
const DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
const USE_KEYPAD = "Please use the keypad, then press pound.";

function isOpen(now) {
  const hour = Number(now.toLocaleString("en-US", { hour: "numeric", hourCycle: "h23", timeZone: TIME_ZONE }));
  return hour >= OPENS && hour < CLOSES;
}

/** Four digits, whether a recogniser wrote them as words or as figures. */
function ticketIn(text) {
  const figures = (text.match(/[a-z]+|\d+/g) ?? []).map((word) =>
    DIGITS.includes(word) ? DIGITS.indexOf(word) : word,
  );
  return figures.join("").match(/(?<!\d)\d{4}(?!\d)/)?.[0];
}

/** The shop's side of one conversation: it looks up tickets, gives opening hours and transfers to the counter. */
export class Dialogue {
  #callTool;
  #callerId;
  #open;
  #keys = "";
  /** The sentence about money in the last answer. */
  #owed;
  /** That same sentence, if the caller interrupted before hearing it. */
  #missed;

  constructor({ callerId, now, callTool }) {
    this.#callTool = callTool;
    this.#callerId = callerId;
    this.#open = isOpen(now);
  }

  async greet() {
    if (!this.#open) return { say: "We are closed until eight. Ticket number?" };
    // A customer list that is down is no reason to drop the call.
    const customer = await this.#callTool("find_customer", { phone: this.#callerId }).catch(() => null);
    if (customer?.ticket) return { say: `Hello ${customer.name}. ${await this.#status(customer.ticket)}` };
    return { say: "Fernhill Cleaners. Ticket number?" };
  }

  async hear(speech) {
    const missed = this.#missed;
    this.#missed = this.#owed = undefined;
    const answer = await this.#answer(speech.toLowerCase());
    if (!missed || this.#owed) return answer;
    this.#owed = missed;
    return { ...answer, say: `${answer.say} ${missed}` };
  }

  /** There is no answer until the pound key. */
  async press(key) {
    if (key !== "#") {
      this.#keys += key;
      return undefined;
    }
    const ticket = this.#keys;
    this.#keys = "";
    return { say: await this.#status(ticket) };
  }

  /** Records that the caller interrupted the last answer after hearing this much of it. */
  interrupted(heard) {
    if (this.#owed && !heard.includes(this.#owed)) this.#missed = this.#owed;
  }

  reprompt() {
    return { say: "Are you still there?" };
  }

  async #answer(text) {
    if (/\b(person|human|someone|operator)\b/.test(text)) {
      if (!this.#open) return { say: "Nobody is in until eight." };
      await this.#callTool("transfer", { to: "counter" });
      return { say: "Putting you through.", transferTo: "counter" };
    }
    if (/\b(close|open|hours)\b/.test(text)) return { say: "We are open from eight to six." };
    const ticket = ticketIn(text);
    return { say: ticket ? await this.#status(ticket) : `I missed that. ${USE_KEYPAD}` };
  }

  async #status(ticket) {
    const order = await this.#callTool("find_order", { ticket });
    if (!order.item) return `No such ticket. ${USE_KEYPAD}`;
    if (!order.ready) return `Your ${order.item} is still being cleaned.`;
    const ready = `Your ${order.item} is ready.`;
    if (!order.dollars_due) return ready;
    this.#owed = `You owe ${order.dollars_due} dollars.`;
    return `${ready} Bring your ticket to the front counter. ${this.#owed}`;
  }
}
