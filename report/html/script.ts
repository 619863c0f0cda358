/**
 * The pages' one script, kept as text because the Content Security Policy names its hash.
 * Every page can be read without it.
 */
export const SCRIPT = `
const byId = (id) => document.getElementById(id);
const chosenKind = () => document.querySelector("[name=kind]:checked").value;
const plain = (text) => text.toLowerCase().replaceAll("_", " ");
document.documentElement.classList.add("js");

function filter() {
  if (!byId("scenarios")) return;
  const [kind, tag] = [chosenKind(), byId("tag").value];
  const words = plain(byId("search").value).split(" ");
  const rows = document.querySelectorAll("#scenarios tbody tr[data-tags]");
  const folds = kind === "all" && tag === "" && words.join("") === "";
  for (const line of document.querySelectorAll("#scenarios [data-dataset]")) line.hidden = !folds;
  let shown = 0;
  for (const row of rows) {
    const text = plain(row.cells[1].textContent);
    row.hidden = !words.every((word) => text.includes(word)) || (tag !== "" && !JSON.parse(row.dataset.tags).includes(tag));
    if (!row.hidden && (kind === "all" || kind === row.parentNode.dataset.kind)) shown++;
    if (folds && "folded" in row.dataset) row.hidden = true;
  }
  const some = shown > 0 ? shown + " of " + rows.length + " scenarios" : "No scenario matches.";
  byId("shown").textContent = shown === rows.length ? "" : some;
}
addEventListener("input", filter);
addEventListener("pageshow", filter);

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("[type=search], select")) return;
  if (event.key === "/" && byId("search")?.offsetParent) {
    event.preventDefault();
    byId("search").focus();
  }
  const step = { j: 1, k: -1 }[event.key];
  if (!step) return;
  const links = [...document.querySelectorAll("a.name")].filter((link) => link.offsetParent);
  links[links.indexOf(document.activeElement) + step]?.focus();
});

addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  const command = target.closest("section").querySelector("pre");
  getSelection().selectAllChildren(command);
  try {
    await navigator.clipboard.writeText(command.textContent);
    target.textContent = "Copied";
  } catch {
    target.textContent = "Selected";
  }
});

// In the offline file, leaving a trial only hides it, so its audio would go on playing.
addEventListener("hashchange", () => {
  for (const audio of document.querySelectorAll("audio")) if (!audio.offsetParent) audio.pause();
});

function showUpdate(page) {
  const [kind, tag, focused] = [chosenKind(), byId("tag").value, document.activeElement];
  const chosenChip = byId("kind-" + kind).parentNode;
  for (const id of ["summary", "kinds", "scenarios"]) byId(id).replaceWith(page.getElementById(id));
  if (byId("tag").innerHTML !== page.getElementById("tag").innerHTML) byId("tag").replaceWith(page.getElementById("tag"));
  if (!byId("kind-" + kind)) {
    chosenChip.querySelector("b").textContent = "0";
    byId("kinds").append(chosenChip);
  }
  byId("kind-" + kind).checked = true;
  byId("tag").value = tag;
  filter();
  if (!focused.isConnected || focused.name === "kind") {
    (byId(focused.id) ?? [...document.links].find((link) => link.href === focused.href))?.focus({ preventScroll: true });
  }
  document.title = page.title;
  document.body.toggleAttribute("data-live", "live" in page.body.dataset);
}

async function refresh() {
  const response = await fetch(location.href, { cache: "no-store" }).catch(() => undefined);
  // The link has expired or the run is gone, and the server's page says which.
  if ([401, 403, 404, 410].includes(response?.status)) return location.reload();
  const text = response?.ok && (await response.text().catch(() => undefined));
  if (text) showUpdate(new DOMParser().parseFromString(text, "text/html"));
  refreshSoon();
}

function refreshSoon() {
  if ("live" in document.body.dataset) setTimeout(refresh, 2000);
}
refreshSoon();
`;
