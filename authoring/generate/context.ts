import { basename } from "node:path";
import { ClientError } from "../../client/types.ts";
import { toValue } from "../../core/util/field-schemas.ts";
import type { ProjectConfig } from "../shared/project-config.ts";
import { readTextFile } from "../shared/text-file.ts";
import type { Focus } from "./prompts.ts";

const PROMPT_CHARACTERS = 40_000;
const TOOL_CHARACTERS = 60_000;
const DOCUMENT_CHARACTERS = 60_000;
const MAX_NAMES = 200;

/** Collects what the model is shown of the project, with a note for whatever had to be cut. */
export function buildContext(config: ProjectConfig, focus: Focus, cwd: string, paths: string[]) {
  const { name, prompt, tools = [], variables, source } = config.agent();
  const files = paths.map((path) => readTextFile(cwd, path));
  if (focus === "knowledge" && files.length === 0)
    throw new ClientError("--focus knowledge needs documents. Name them with --from.");
  const agentSuffices = focus === "tools" ? tools.length > 0 : prompt || (focus === "transfer" && tools.length > 0);
  if (files.length === 0 && !agentSuffices)
    throw new ClientError(
      `The agent "${name}" declares no ${focus === "tools" ? "tools" : "prompt"}. Describe it in a document, and name that with --from.`,
    );

  const notes: string[] = [];
  function clip(what: string, text: string, limit: number): string {
    // Redact first, so that cutting cannot leave half of a secret.
    const safe = config.redact(text);
    if (safe.length > limit) notes.push(`Only the first ${limit} characters of ${what} were read.`);
    return safe.slice(0, limit).toWellFormed();
  }
  let [left, unread] = [DOCUMENT_CHARACTERS, files.length];
  // Short documents go first, and leave the rest of their share to the long ones.
  const documents = files
    .toSorted((a, b) => a.text.length - b.text.length)
    .map((file) => {
      const text = clip(file.path, file.text, Math.floor(left / unread--));
      left -= text.length;
      return { name: basename(file.path), text };
    });
  let toolCharacters = 0;
  const shownTools = tools.filter((tool) => {
    toolCharacters += JSON.stringify(tool).length;
    return toolCharacters <= TOOL_CHARACTERS;
  });
  if (shownTools.length < tools.length)
    notes.push(`Only the first ${shownTools.length} of ${tools.length} tools were read.`);
  const agent = {
    prompt: prompt && clip("the prompt", prompt, PROMPT_CHARACTERS),
    tools: shownTools,
    variables,
    signals: toValue(source.at("signals").value),
  };
  return { context: { agent, documents, existing: [...config.scenarioNames()].slice(0, MAX_NAMES) }, notes };
}
