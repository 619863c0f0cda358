import { importScenarios } from "../../authoring/import/index.ts";
import { ClientError } from "../../client/client-error.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { type ConnectionFlags, connectionOf, variableOf, wholeNumber } from "../flags.ts";
import { deliver } from "./drafts.ts";

interface ImportFlags extends ConnectionFlags {
  suite?: string;
  agent?: string;
  name?: string;
  trial?: string;
  conversation?: boolean;
  var?: string[];
  out?: string;
  print?: boolean;
}

export async function importCommand(source: string | undefined, flags: ImportFlags): Promise<number> {
  if (flags.print && flags.out !== undefined) throw new ClientError("Give --print or --out, not both.");
  const place = { ...connectionOf(flags), suite: flags.suite, agent: flags.agent };
  const drafted = await importScenarios(place, source, {
    name: flags.name,
    trial: wholeNumber("--trial", flags.trial, 1),
    conversation: flags.conversation,
    variables: Object.fromEntries(flags.var?.map(variableOf) ?? []),
  });
  deliver(place, drafted, !flags.print, flags.out);
  return EXIT_CODES.passed;
}
