// Ties a call's recording to its transcript. `data-seek` is where a turn or an answer begins, in seconds.
import { all, onClick } from "../dom.ts";

export function setUpRecording(): void {
  onClick("[data-seek]", (element, { target }) => {
    // Selecting words, unfolding a call and flipping a switch should not move the recording.
    const isBusy = getSelection()?.isCollapsed === false || (target as Element).closest("a, summary, label");
    // Playing is refused if the reader leaves the trial first, and the player shows any other fault by itself.
    if (element.matches("button"))
      seekTo(element)
        ?.play()
        .catch(() => {});
    else if (!isBusy) seekTo(element);
  });
  onClick(".trial a[href^='#']", (link) => seekTo(document.getElementById(link.getAttribute("href")?.slice(1) ?? "")));
  seekTo(document.getElementById(location.hash.slice(1)));
  // A player's events do not bubble.
  addEventListener("timeupdate", markTurn, { capture: true });
  // In the offline file, leaving a trial only hides it, so its audio would go on playing.
  addEventListener("hashchange", () => {
    for (const audio of all<HTMLAudioElement>("audio")) if (!audio.checkVisibility()) audio.pause();
  });
}

/** Moves the recording to the turn that an element is in, and gives the player. */
function seekTo(element: Element | null): HTMLAudioElement | undefined {
  const seconds = element?.closest<HTMLElement>("[data-seek]")?.dataset.seek;
  const audio = element?.closest(".chat")?.querySelector("audio");
  if (!audio || seconds === undefined) return undefined;
  audio.currentTime = Number(seconds);
  return audio;
}

/** A player may stop a little before the time that it was given. */
const SLACK_SECONDS = 0.01;

/** Marks the turn that the recording is in. */
function markTurn({ target: audio }: Event): void {
  if (!(audio instanceof HTMLAudioElement)) return;
  const turns = all(".turn[data-seek]", audio.closest(".chat") ?? audio);
  const heard = turns.findLast(({ dataset }) => Number(dataset.seek) <= audio.currentTime + SLACK_SECONDS);
  for (const turn of turns) turn.classList.toggle("heard", turn === heard);
}
