import { all, onClick, onKey, shown } from "../dom.ts";
import { setUpRecording } from "./recording.ts";

export function setUpTrialPage(): void {
  onClick("[data-copy]", copyCommand);
  for (const key of ["f", "n", "p", "u"]) onKey(key, () => shown(`.trial [data-key=${key}]`)?.click());
  onKey("r", switchRawText);
  setUpRecording();
}

/** Shows all of the trial's formatted texts raw or, if they all are, rendered again. */
function switchRawText(): void {
  const trial = shown(".trial");
  const switches = trial ? all<HTMLInputElement>(".raw-switch input", trial) : [];
  const raw = switches.some(({ checked }) => !checked);
  for (const one of switches) one.checked = raw;
}

async function copyCommand(button: HTMLElement): Promise<void> {
  const command = button.closest("figure")?.querySelector("pre");
  if (!command) return;
  getSelection()?.selectAllChildren(command);
  try {
    await navigator.clipboard.writeText(command.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected";
  }
}
