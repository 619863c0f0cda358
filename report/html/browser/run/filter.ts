// The run page's filters: by status, by tag and by search.
import { all } from "../dom.ts";

export interface Filters {
  kind: string;
  tag: string;
  search: string;
}

const field = (selector: string, page: Document) => page.querySelector<HTMLInputElement>(selector);
const plain = (text = "") => text.toLowerCase().replaceAll("_", " ").trim();

export function chosenFilters(): Filters {
  const value = (selector: string) => field(selector, document)?.value;
  return { kind: value("[name=kind]:checked") ?? "all", tag: value("#tag") ?? "", search: value("#search") ?? "" };
}

/** Sets the controls. A status or tag that the page does not have filters nothing. */
export function setFilters({ kind, tag, search }: Filters, page: Document = document): void {
  const kinds = all<HTMLInputElement>("[name=kind]", page);
  Object.assign(kinds.find(({ value }) => value === kind) ?? kinds[0] ?? {}, { checked: true });
  const tags = all<HTMLOptionElement>("#tag option", page);
  Object.assign(tags.find(({ value }) => value === tag) ?? tags[0] ?? {}, { selected: true });
  Object.assign(field("#search", page) ?? {}, { value: search });
}

/** How well a row matches a search: 0 for its very name, and more for a looser match. It is -1 for none. */
function rankOf(row: HTMLTableRowElement, search: string): number {
  const phrase = plain(search);
  if (phrase === "") return 0;
  const written = row.querySelector(".name")?.textContent;
  const name = plain(written);
  const hasWords = (text: string) => phrase.split(" ").every((word) => text.includes(word));
  return [
    written === search.trim(),
    name === phrase,
    name.startsWith(phrase),
    name.includes(phrase),
    hasWords(name),
    hasWords(plain(row.cells[1]?.textContent)),
  ].indexOf(true);
}

/** Hides the scenarios that the filters leave out, puts the best matches first, and says how many are left. */
export function applyFilters({ kind, tag, search }: Filters, page: Document = document): void {
  const count = page.getElementById("shown");
  if (!count) return;
  const folds = kind === "all" && tag === "" && plain(search) === "";
  const rows = all<HTMLTableRowElement>("#scenarios tbody tr", page).map((row) => ({ row, rank: rankOf(row, search) }));
  let [shown, total] = [0, 0];
  for (const { row, rank } of rows) {
    if (row.dataset.tags === undefined) {
      // It stands for a dataset's folded rows.
      row.hidden = !folds;
      continue;
    }
    const hasTag = tag === "" || JSON.parse(row.dataset.tags).includes(tag);
    const matches = rank >= 0 && hasTag && (kind === "all" || kind === row.dataset.kind);
    row.hidden = !matches || (folds && "folded" in row.dataset);
    shown += Number(matches);
    total++;
  }
  const place = ({ row }: (typeof rows)[number]) => Number(row.dataset.place);
  const listed = rows.filter(({ row }) => !row.hidden);
  const sorted = listed.toSorted((a, b) => a.rank - b.rank || place(a) - place(b));
  if (sorted.some((one, at) => one !== listed[at])) for (const { row } of sorted) row.parentElement?.append(row);
  const some = shown > 0 ? `${shown} of ${total} scenarios` : "No scenario matches.";
  count.textContent = shown === total ? "" : some;
}
