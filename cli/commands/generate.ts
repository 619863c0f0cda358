import { type GenerateOptions, generateScenarios } from "../../authoring/generate/index.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { type SelectionFlags, selectionOf, wholeNumber } from "../flags.ts";
import { deliver } from "./drafts.ts";

interface GenerateFlags extends SelectionFlags, Omit<GenerateOptions, "count"> {
  count?: string;
  save?: boolean;
  out?: string;
}

export async function generate({ focus, count, from, save, out, ...flags }: GenerateFlags): Promise<number> {
  const place = selectionOf([], flags);
  const drafted = await generateScenarios(place, { focus, from, count: wholeNumber("--count", count, 1) });
  try {
    deliver(place, drafted, save || out !== undefined, out);
  } catch (error) {
    // Drafts cost money, so those that cannot be saved are printed.
    deliver(place, drafted, false);
    throw error;
  }
  return EXIT_CODES.passed;
}
