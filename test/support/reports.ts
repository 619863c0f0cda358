// Each report of a result, by way of its view.
import { renderJunit } from "../../report/junit.ts";
import { renderMarkdown } from "../../report/markdown/index.ts";
import { renderTerminal } from "../../report/terminal/index.ts";
import { reportView } from "../../report/view.ts";

export const terminalOf = (result) => renderTerminal(reportView(result));
export const markdownOf = (result, options?) => renderMarkdown(reportView(result), options);
export const junitOf = (result) => renderJunit(reportView(result));
