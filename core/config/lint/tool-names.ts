import type { Finding } from "./finding.ts";

const NAME = /^[\p{L}\p{N}_.:/-]+$/u;
const SEPARATOR = /\s*[,;|]\s*/;
const WORD_SEPARATOR = /\s+(?:(?:and|or)\s+)?/;

/**
 * Finds a tool name that is really a list, a pattern or a call. No call has such a name, so forbidding it forbids
 * nothing. Some agents do report names with spaces, such as "Search the web".
 */
export function toolNameFinding(name: string, canBeList = true): Finding | undefined {
  const shown = JSON.stringify(name);
  const listed = name.split(SEPARATOR).filter(Boolean);
  const words = name.trim().split(WORD_SEPARATOR);
  const isList = SEPARATOR.test(name) && listed.length > 0 && listed.every((part) => NAME.test(part));
  const mayBeList = words.length > 1 && words.every((word) => NAME.test(word)) && /_|\p{Ll}\p{Lu}/u.test(name);
  if (isList || mayBeList) {
    return {
      message: `${shown} is read as the name of one tool`,
      hint: canBeList ? `for several tools, write a list: [${(isList ? listed : words).join(", ")}]` : "name one tool",
      isCertain: isList,
    };
  }
  if (/\*|^\^|^\/.+\/[gims]*$/.test(name)) {
    const hint = canBeList ? 'list the tools by their whole names, or write "*" alone for any tool' : "name one tool";
    return { message: `${shown} is read as a tool's exact name, not as a pattern`, hint, isCertain: true };
  }
  const called = /^([\w.-]+)\(.*\)$/.exec(name)?.[1];
  if (called === undefined) return undefined;
  const hint = `write ${called}${canBeList ? `, or { name: ${called}, with: { … } } to match its arguments` : ""}`;
  return { message: `${shown} is read as a tool's name, with the brackets`, hint, isCertain: true };
}
