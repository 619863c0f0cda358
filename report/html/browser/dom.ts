/** The elements that match a selector. */
export function all<Found extends Element = HTMLElement>(selector: string, within: ParentNode = document): Found[] {
  return [...within.querySelectorAll<Found>(selector)];
}

/** The first element that matches a selector and is on show. The offline file holds many pages, and shows one. */
export function shown<Found extends HTMLElement = HTMLElement>(selector: string): Found | undefined {
  return all<Found>(selector).find((element) => element.checkVisibility());
}

/** Calls `action` when a key is pressed by itself, unless it is being typed into a field. */
export function onKey(key: string, action: (event: KeyboardEvent) => void): void {
  addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof Element && event.target.matches("[type=search], select, textarea");
    if (event.key === key && !isTyping && !event.ctrlKey && !event.metaKey && !event.altKey) action(event);
  });
}

/** Calls `action` on a click inside an element that matches the selector, even one that is added later. */
export function onClick(selector: string, action: (element: HTMLElement, event: MouseEvent) => void): void {
  addEventListener("click", (event) => {
    const element = event.target instanceof Element && event.target.closest<HTMLElement>(selector);
    if (element) action(element, event);
  });
}
