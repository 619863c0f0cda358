import { InteractiveTrial } from "../../client/interactive-trial.ts";
import type { Entry } from "../../core/types/transcript.ts";
import type { Json } from "../../core/util/json.ts";
import { type ChatOptions, readAttached, type Stage, setStage } from "./stage.ts";

export interface Message {
  text?: string;
  input?: Json;
  /** From the working directory. */
  attach?: string[];
}

/** A talk with the configured agent. */
export class Chat {
  readonly options: ChatOptions;
  readonly stage: Stage;
  readonly conversation: InteractiveTrial;
  readonly sent: Message[] = [];

  static async open(options: ChatOptions, signal: AbortSignal, onEntry: (entry: Entry) => void): Promise<Chat> {
    const stage = setStage(options);
    const scenario = { ...stage.scenario, script: [], assertions: [], criteria: [] };
    const chat = new Chat(options, stage, await InteractiveTrial.open(stage.prepared, scenario, signal, onEntry));
    const [first] = stage.scenario.script;
    if (first?.greeting) await chat.conversation.play(first);
    return chat;
  }

  private constructor(options: ChatOptions, stage: Stage, conversation: InteractiveTrial) {
    this.options = options;
    this.stage = stage;
    this.conversation = conversation;
  }

  /** It throws `InvalidInput`, and sends nothing, if a file cannot be attached. */
  async send(message: Message): Promise<void> {
    const { text, input, attach } = message;
    const { attachments, bytes } = attach?.length ? readAttached(this.options, attach) : {};
    Object.assign(this.stage.prepared.compiled.plan.attachments, bytes);
    this.sent.push(message);
    await this.conversation.play({ at: this.stage.scenario.at, caller: text, input, attachments, expect: [] });
  }
}
