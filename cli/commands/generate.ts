import type { GenerateOptions } from "../../authoring/generate/index.ts";
import { type CommandDefinition, EXIT_CODES, flag } from "../command.ts";
import { CONFIG_FLAG, parseWholeNumber, type SelectionFlags, selectionOptions } from "../flags.ts";

interface GenerateFlags extends SelectionFlags, Omit<GenerateOptions, "count"> {
  count?: string;
  save?: boolean;
  out?: string;
}

export const generate: CommandDefinition<GenerateFlags> = {
  name: "generate",
  description: "have a model draft scenarios from the agent's prompt, tools and documents",
  flags: [
    flag("--focus <focus>", "what the drafts test: prompt, tools, transfer or knowledge (default: prompt)"),
    flag("--count <n>", "draft this many scenarios, up to 20 (default: 5)"),
    flag("--from <documents...>", "give the model these text files to draft from"),
    flag("--suite <name>", "add the scenarios to this suite (default: the first)"),
    flag("--agent <name>", "make the scenarios test this agent"),
    flag("--save", "save the drafts instead of printing them"),
    flag("--out <file>", "save the drafts to this new file"),
    CONFIG_FLAG,
  ],
  async handler({ focus, count, from, save, out, ...flags }) {
    const { generateScenarios } = await import("../../authoring/generate/index.ts");
    const { printDraft, saveDraft } = await import("../drafts.ts");
    const options = selectionOptions([], flags);
    const draft = await generateScenarios(options, { focus, from, count: parseWholeNumber("--count", count, 1) });
    try {
      if (save || out !== undefined) saveDraft(options, draft, out);
      else printDraft(draft);
    } catch (error) {
      // Drafts cost money, so those that cannot be saved are printed.
      printDraft(draft);
      throw error;
    }
    return EXIT_CODES.passed;
  },
};
