import { all, onKey, shown } from "../dom.ts";
import { applyFilters } from "./filter.ts";
import { refreshSoon } from "./live.ts";

export function setUpRunPage(): void {
  addEventListener("input", applyFilters);
  addEventListener("pageshow", applyFilters);
  onKey("/", (event) => {
    const search = shown("#search");
    if (search) event.preventDefault();
    search?.focus();
  });
  onKey("j", () => moveFocus(1));
  onKey("k", () => moveFocus(-1));
  refreshSoon();
}

function moveFocus(step: number): void {
  const links = all("a.name").filter((link) => link.checkVisibility());
  links[links.findIndex((link) => link.matches(":focus")) + step]?.focus();
}
