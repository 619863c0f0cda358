// Pages that only say something. The front Worker renders them too, so this module loads no view.
import { printable } from "../text.ts";
import { renderDocument } from "./document.tsx";
import { navigationOf, type TopBar } from "./parts.tsx";

export { CONTENT_SECURITY_POLICY } from "./document.tsx";

/** The page that says why another cannot be shown. */
export function renderProblemPage(title: string, message: string, links: TopBar = {}): string {
  return renderDocument({ title, navigation: navigationOf(links) }, <Notice title={title} message={message} />);
}

/** The history page of a config that has never run. */
export function renderEmptyHistoryPage(config: string, links: TopBar): string {
  const message = `There is no run of ${config} yet. Each run that you play appears here. \`tableread run\` plays one.`;
  return renderDocument(
    { title: "History", navigation: navigationOf(links), current: links.history?.() },
    <Notice title="No runs yet" message={message} />,
  );
}

/** What `message` has between backticks is set as code. */
export function Notice({ title, message }: { title: string; message: string }) {
  const parts = printable(message).split(/`([^`\n]+)`/);
  return (
    <section class="panel problem">
      <h1>{printable(title)}</h1>
      <p class="text">{parts.map((part, at) => (at % 2 === 1 ? <code>{part}</code> : part))}</p>
    </section>
  );
}
