import { all, onClick, onKey, shown } from "../dom.ts";
import { applyFilters, chosenFilters, setFilters } from "./filter.ts";
import { follow } from "./live.ts";
import { recall, remember } from "./memory.ts";

/** The links of a list of scenarios or of runs. */
const LISTED = ".list a.name[href]";

export function setUpRunPage(): void {
  onKey("j", () => moveFocus(1));
  onKey("k", () => moveFocus(-1));
  const run = document.getElementById("run");
  if (!run) return;

  run.addEventListener("input", () => {
    const filters = chosenFilters();
    remember({ filters });
    applyFilters(filters);
  });
  run.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || event.target !== shown("#search")) return;
    event.preventDefault();
    shown(LISTED)?.click();
  });
  onKey("/", (event) => {
    const search = shown("#search");
    if (search) event.preventDefault();
    search?.focus();
  });
  onClick(LISTED, (link) => remember({ opened: link.closest("tr")?.id }));

  restoreFilters();
  addEventListener("pageshow", () => {
    // The browser has put back what it remembers of the controls, which may be older.
    restoreFilters();
    returnToRow();
  });
  // The offline file changes page by its fragment.
  addEventListener("hashchange", returnToRow);
  follow();
}

function restoreFilters(): void {
  const { filters, opened } = recall();
  // A link to one scenario must show it, whatever an earlier visit chose.
  const linked = opened ? undefined : all("#scenarios tr[id]").find(({ id }) => `#${id}` === location.hash);
  if (linked) remember({ filters: chosenFilters() });
  else if (filters) setFilters(filters);
  applyFilters(chosenFilters());
  // A dataset's row may have been folded.
  linked?.removeAttribute("hidden");
  linked?.scrollIntoView({ block: "center" });
}

/** Focuses the scenario that the reader comes back from, so that `j` goes on to the next. */
function returnToRow(): void {
  const { opened } = recall();
  if (!opened || !shown("#run")) return;
  remember({ opened: undefined });
  document.getElementById(opened)?.querySelector("a")?.focus();
}

function moveFocus(step: number): void {
  const links = all(LISTED).filter((link) => link.checkVisibility());
  links[links.findIndex((link) => link.matches(":focus")) + step]?.focus();
}
