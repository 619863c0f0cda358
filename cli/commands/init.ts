import { relative } from "node:path";
import type { Ask } from "../../authoring/init/answers.ts";
import { type InitFlags, initProject } from "../../authoring/init/init.ts";
import { ClientError } from "../../client/client-error.ts";
import { oneLine } from "../../report/text.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { watchInterruption } from "../interruption.ts";
import { openLines } from "../lines.ts";
import { explain } from "../problems.ts";
import { paintFor } from "../terminal.ts";

export async function init(flags: InitFlags): Promise<number> {
  const signal = watchInterruption();
  let lines: ReturnType<typeof openLines> | undefined;
  const ask: Ask = async (question, complaint) => {
    if (complaint) process.stderr.write(`${oneLine(complaint)}\n`);
    lines ??= openLines(signal);
    const answer = await lines.next(`${question}: `);
    if (answer === undefined) throw new ClientError("Stopped before anything was written.");
    return answer;
  };
  try {
    const place = { cwd: process.cwd(), env: process.env };
    const { written, advice } = await initProject(place, flags, process.stdin.isTTY ? ask : undefined);
    const paint = paintFor(process.stdout);
    const files = written.map(
      ({ file, action }) =>
        `${paint(action === "kept" ? "yellow" : "green", action.padEnd(8))} ${oneLine(relative(place.cwd, file))}`,
    );
    const next = [...advice, "Play the scenarios with `tableread run`, or talk to the agent with `tableread chat`."];
    process.stdout.write(`${[...files, "", ...next.map((line) => `- ${line}`)].join("\n")}\n`);
    return EXIT_CODES.passed;
  } catch (error) {
    explain(error);
    return signal.aborted ? EXIT_CODES.interrupted : EXIT_CODES.errored;
  } finally {
    lines?.close();
  }
}
