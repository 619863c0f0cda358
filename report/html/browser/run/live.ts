import { applyFilters, chosenKind, field } from "./filter.ts";

const REFRESH_MS = 2000;

function replaceFrom(page: Document, id: string): void {
  const fresh = page.getElementById(id);
  if (fresh) document.getElementById(id)?.replaceWith(fresh);
}

function showUpdate(page: Document): void {
  const [kind, tag, focused] = [chosenKind(), field("#tag")?.value ?? "", document.activeElement];
  const chosenChip = field(`#kind-${kind}`)?.parentElement;
  for (const id of ["summary", "kinds", "scenarios"]) replaceFrom(page, id);
  if (field("#tag")?.innerHTML !== page.getElementById("tag")?.innerHTML) replaceFrom(page, "tag");
  if (chosenChip && !field(`#kind-${kind}`)) {
    chosenChip.querySelector("b")?.replaceChildren("0");
    field("#kinds")?.append(chosenChip);
  }
  Object.assign(field(`#kind-${kind}`) ?? {}, { checked: true });
  Object.assign(field("#tag") ?? {}, { value: tag });
  applyFilters();
  if (focused && (!focused.isConnected || focused.matches("[name=kind]"))) {
    const sameLink = [...document.links].find((link) => link.getAttribute("href") === focused.getAttribute("href"));
    (document.getElementById(focused.id) ?? sameLink)?.focus({ preventScroll: true });
  }
  document.title = page.title;
  document.body.toggleAttribute("data-live", "live" in page.body.dataset);
}

async function refresh(): Promise<void> {
  const response = await fetch(location.href, { cache: "no-store" }).catch(() => undefined);
  // The link has expired or the run is gone, and the server's page says which.
  if (response && [401, 403, 404, 410].includes(response.status)) return location.reload();
  const text = response?.ok && (await response.text().catch(() => undefined));
  if (text) showUpdate(new DOMParser().parseFromString(text, "text/html"));
  refreshSoon();
}

/** Keeps the page of a run in progress up to date. */
export function refreshSoon(): void {
  if ("live" in document.body.dataset) setTimeout(refresh, REFRESH_MS);
}
