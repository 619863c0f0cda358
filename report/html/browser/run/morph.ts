import morphdom from "morphdom";

/** Makes `current` look like `fresh`, and keeps the reader's selection, focus, open folds and typing. */
export function morph(current: Element, fresh: Element): void {
  // Moving a row to its new status takes the selection and the focus from it.
  const restoreSelection = saveSelection();
  const focused = document.activeElement;
  morphdom(current, fresh, {
    onBeforeElUpdated(from, to) {
      if (from instanceof HTMLDetailsElement) to.toggleAttribute("open", from.open);
      return from.id !== "search" && !from.isEqualNode(to);
    },
  });
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
  restoreSelection();
}

function saveSelection(): () => void {
  const selection = getSelection();
  if (!selection?.anchorNode || !selection.focusNode || selection.isCollapsed) return () => {};
  const { anchorNode, anchorOffset, focusNode, focusOffset } = selection;
  const text = `${selection}`;
  const within = (node: Node, offset: number) =>
    Math.min(offset, node instanceof Text ? node.length : node.childNodes.length);
  return () => {
    if (`${selection}` === text || !anchorNode.isConnected || !focusNode.isConnected) return;
    selection.setBaseAndExtent(anchorNode, within(anchorNode, anchorOffset), focusNode, within(focusNode, focusOffset));
  };
}
