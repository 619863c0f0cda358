import { all, onClick } from "../dom.ts";

export function setUpTrialPage(): void {
  onClick("[data-copy]", copyCommand);
  // In the offline file, leaving a trial only hides it, so its audio would go on playing.
  addEventListener("hashchange", () => {
    for (const audio of all<HTMLAudioElement>("audio")) if (!audio.checkVisibility()) audio.pause();
  });
}

async function copyCommand(button: HTMLElement): Promise<void> {
  const command = button.closest("section")?.querySelector("pre");
  if (!command) return;
  getSelection()?.selectAllChildren(command);
  try {
    await navigator.clipboard.writeText(command.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected";
  }
}
