import { randomUUID } from "node:crypto";
import { startHttpAgent } from "../fakes/http-agent.ts";
import { httpConfig, serving } from "./hosts.ts";
import { makeProject } from "./project.ts";
import { reword } from "./reword.ts";

const SCENARIOS = `
scenario: book
script:
  - Do you hire out kayaks?
  - When do you open?
  - Two kayaks for Saturday, please.
  - Thanks, bye.
assertions:
  - tool_called: { name: reserve, with: { count: 2 } }
---
scenario: arabic
script:
  - أريد حجز قاربين ليوم السبت
assertions:
  - transcript_contains: "70 درهم"
---
scenario: watched
script:
  - What does it cost?
assertions: none
`;

/** A project whose agent rewords every answer. While `desk.isBroken`, it books and charges ten times as much. */
export async function kayakDesk() {
  const desk = { isBroken: false };
  const { url } = await serving(startHttpAgent(({ message }) => answer(message, desk.isBroken ? 10 : 1)));
  const config = httpConfig(url, {}, { gate: { baseline_trials: 4 } });
  return Object.assign(desk, { cwd: makeProject({ "tableread.yaml": config, "scenarios/desk.yaml": SCENARIOS }) });
}

function answer(message: string, factor: number) {
  const [count, price] = [2 * factor, 70 * factor];
  const cards = [{ title: "Sea kayak", price }];
  if (/^\p{sc=Arabic}/u.test(message))
    return { reply: `KB-2041 هو رقم حجزك، والسعر ${price} درهم لليوم الواحد.`, tool_calls: [] };
  if (message.includes("cost")) return { reply: reword("Here are our prices."), cards, tool_calls: [] };
  if (!message.includes("Saturday")) return { reply: reword("We are open from 9 until dusk."), tool_calls: [] };
  const id = randomUUID();
  const kayaks = Array.from({ length: 60 }, (_, n) => ({ name: `Kayak ${n}`, about: "Stable and light. ".repeat(3) }));
  return {
    reply: reword(`I have booked ${count} kayaks for Saturday.`),
    cards,
    tool_calls: [
      {
        name: "search",
        arguments: factor > 1 ? { kind: "sea", day: "Sat" } : { day: "Sat", kind: "sea" },
        result: { id, kayaks },
      },
      { name: "reserve", arguments: { search_id: id, count }, result: { reserved: count } },
    ],
  };
}
