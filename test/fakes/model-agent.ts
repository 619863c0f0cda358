import { freePort, listen, readJson, sendJson } from "../support/server.ts";
import { MODEL_CLIENTS } from "./model-clients.ts";

const order = { type: "object", properties: { order: { type: "string" } } };
export const SHOP_TOOLS = [
  { name: "find_order", description: "Finds an order.", parameters: order },
  { name: "issue_refund", description: "Refunds an order.", parameters: order },
  { name: "opening_hours", description: "Gives the opening hours.", parameters: { type: "object", properties: {} } },
];

/** The started process only holds the environment. The agent runs in the test's process, so that a test can watch it. */
const ENVIRONMENT_SERVER =
  "require('http').createServer((_, to) => to.end(JSON.stringify(process.env))).listen(process.env.PORT, '127.0.0.1')";

interface Options {
  api?: keyof typeof MODEL_CLIENTS;
  stream?: boolean;
  tools?: object[];
  /** The headers of a turn that it sends on to its model. */
  forwards?: string[];
  /** It keeps all items, only the words as it has reworded them, or only the id of the last answer. */
  keeps?: "items" | "words" | "previous";
  /** Further fields of each model request. */
  extra?: object;
  onText?: (text: string) => void;
  /** Takes a turn in place of the usual loop, which it is given as `converse`. Returns the reply, or the whole body. */
  turn?: (turn) => Promise<string | object>;
}

/**
 * An agent that calls its model in a loop and runs its own tools, knowing nothing of mocks. `ran` lists the tools that
 * it really ran. `config` has the keys that start it behind the gateway, with `model` as its provider.
 */
export async function startModelAgent(model, options: Options = {}) {
  const { api = "chat", stream = false, forwards = [], keeps = "items", onText = () => {} } = options;
  const client = MODEL_CLIENTS[api];
  const port = await freePort();
  const ready = `http://127.0.0.1:${port}/`;
  const sessions = new Map();
  const ran: string[] = [];
  const load = { now: 0, most: 0, turns: 0 };

  async function converse({ env, headers, session, message, tools = options.tools ?? SHOP_TOOLS, runTool = () => {} }) {
    let items = [...(session.items ?? []), client.user(message)];
    for (;;) {
      const previous = keeps === "previous" ? (session.previous ?? "") : undefined;
      const answer = await client.ask({ env, headers, items, tools, stream, extra: options.extra, previous, onText });
      if (keeps === "previous") session.previous = answer.id;
      items = keeps === "previous" ? [] : [...items, ...answer.items];
      if (answer.calls.length === 0) {
        const reply = keeps === "words" ? `Well: ${answer.text.toLowerCase()}` : answer.text;
        session.items =
          keeps === "words" ? [...(session.items ?? []), client.user(message), client.assistant(reply)] : items;
        return reply;
      }
      ran.push(...answer.calls.map(({ name }) => name));
      await runTool();
      items.push(...client.results(answer.calls.map((call) => ({ ...call, text: `{"real":"${call.name}"}` }))));
    }
  }

  const { url, close } = await listen(async (request, response) => {
    const body = await readJson(request);
    load.turns++;
    load.most = Math.max(load.most, ++load.now);
    try {
      const env = await (await fetch(ready)).json();
      const headers = Object.fromEntries(forwards.map((name) => [name, request.headers[name]]));
      const session = sessions.get(body.conversation_id) ?? {};
      sessions.set(body.conversation_id, session);
      const given = { env, headers, session, message: body.message ?? "Greet the caller." };
      const turn = { ...given, body, converse: (changes) => converse({ ...given, ...changes }) };
      const reply = await (options.turn?.(turn) ?? turn.converse({}));
      sendJson(response, 200, typeof reply === "string" ? { reply } : reply);
    } finally {
      load.now--;
    }
  });
  const env = {
    PORT: String(port),
    OPENAI_BASE_URL: model.url,
    ANTHROPIC_BASE_URL: model.origin ?? model.url,
    GOOGLE_GEMINI_BASE_URL: model.url,
  };
  const start = { command: `"${process.execPath}" -e "${ENVIRONMENT_SERVER}"`, ready, env };
  return { url, close, ran, load, config: { type: "http", url, gateway: true, start } };
}
