import { all } from "../dom.ts";

export const field = (selector: string) => document.querySelector<HTMLInputElement>(selector);
export const chosenKind = () => field("[name=kind]:checked")?.value ?? "all";
const plain = (text = "") => text.toLowerCase().replaceAll("_", " ");

/** Hides the scenarios that the filters leave out, and says how many are left. */
export function applyFilters(): void {
  const count = document.getElementById("shown");
  if (!count) return;
  const [kind, tag] = [chosenKind(), field("#tag")?.value ?? ""];
  const words = plain(field("#search")?.value).split(" ");
  const rows = all<HTMLTableRowElement>("#scenarios tbody tr[data-tags]");
  const folds = kind === "all" && tag === "" && words.join("") === "";
  for (const line of all("#scenarios [data-dataset]")) line.hidden = !folds;
  let shown = 0;
  for (const row of rows) {
    const text = plain(row.cells[1]?.textContent);
    const hasTag = tag === "" || JSON.parse(row.dataset.tags ?? "[]").includes(tag);
    row.hidden = !words.every((word) => text.includes(word)) || !hasTag;
    if (!row.hidden && (kind === "all" || kind === row.parentElement?.dataset.kind)) shown++;
    if (folds && "folded" in row.dataset) row.hidden = true;
  }
  const some = shown > 0 ? `${shown} of ${rows.length} scenarios` : "No scenario matches.";
  count.textContent = shown === rows.length ? "" : some;
}
