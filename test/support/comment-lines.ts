import { micromark } from "micromark";
import { gfm, gfmHtml } from "micromark-extension-gfm";

/** Every line of Markdown outside the folds, blank or not. A closed fold is its one line. */
export function unfoldedLines(markdown) {
  let depth = 0;
  return markdown
    .trimEnd()
    .split("\n")
    .filter((line) => {
      const isOutside = depth === 0;
      if (line.startsWith("<details>")) depth++;
      if (line === "</details>") depth--;
      return isOutside;
    });
}

export const unfolded = (markdown) => unfoldedLines(markdown).join("\n");

/** Markdown as GitHub would render it. */
export function rendered(markdown) {
  return micromark(markdown, { allowDangerousHtml: true, extensions: [gfm()], htmlExtensions: [gfmHtml()] });
}
