// Keeps the page of a run that is not over up to date.
import { applyFilters, chosenFilters, setFilters } from "./filter.ts";
import { morph } from "./morph.ts";

const REFRESH_MS = 2000;
const TIMEOUT_MS = 30_000;
/** The link has expired or the run is gone, and the server's page says which. */
const FINAL_STATUSES = [401, 403, 404, 410];

export async function follow(): Promise<void> {
  let updated = new Date();
  let pause = REFRESH_MS;
  while ("live" in document.body.dataset) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    const asked = Date.now();
    const page = await fetchPage();
    if (page) {
      showUpdate(page);
      updated = new Date();
    }
    showConnection(page ? undefined : updated);
    // A large run's page takes long to make, and must leave the server time to play the run.
    pause = Math.max(REFRESH_MS, page ? 4 * (Date.now() - asked) : 0);
  }
}

async function fetchPage(): Promise<Document | undefined> {
  try {
    const response = await fetch(location.href, { cache: "no-store", signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (FINAL_STATUSES.includes(response.status)) location.reload();
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    return page.getElementById("run") ? page : undefined;
  } catch {
    return undefined;
  }
}

/** The fresh page is filtered first, so that only what the run changed differs. */
function showUpdate(page: Document): void {
  const filters = chosenFilters();
  keepChip(filters.kind, page);
  setFilters(filters, page);
  applyFilters(filters, page);
  morph(document.getElementById("run") as Element, page.getElementById("run") as Element);
  document.title = page.title;
  document.body.toggleAttribute("data-live", "live" in page.body.dataset);
}

/** The chosen status stays on offer after its last scenario has left it. */
function keepChip(kind: string, page: Document): void {
  const chip = document.getElementById(`chip-${kind}`)?.cloneNode(true);
  if (!(chip instanceof Element) || page.getElementById(chip.id)) return;
  chip.querySelector("b")?.replaceChildren("0");
  page.getElementById("kinds")?.append(chip);
}

/** Says that the page has not been updated since `lostSince`, or stops saying so. */
function showConnection(lostSince: Date | undefined): void {
  const notice = document.getElementById("connection");
  if (!notice || notice.hidden === !lostSince) return;
  notice.hidden = !lostSince;
  const isLocal = ["127.0.0.1", "localhost", "[::1]"].includes(location.hostname);
  const advice = isLocal ? ` If you stopped it, start it again with --port ${location.port}.` : "";
  notice.textContent = lostSince
    ? `The server does not answer, so this is the run as of ${lostSince.toLocaleTimeString()}. The page follows it again when the server is back.${advice}`
    : "";
}
