import { raw } from "hono/html";
import type { CommandInFolder } from "../../view/rerun.ts";
import type { TrialView } from "../../view/trial.ts";
import { Facts, Keys, type Links, trialAnchor } from "../parts.tsx";
import { Line } from "../text.tsx";
import { CheckList } from "./checks.tsx";
import { Comparison } from "./comparison.tsx";
import { Conversation } from "./conversation.tsx";
import { FailureLinks, Header } from "./header.tsx";
import type { AudioSource } from "./recording.tsx";
import { Timeline } from "./timeline.tsx";

const KEYS = { f: "what went wrong", n: "next failure", p: "previous failure", u: "all scenarios", r: "raw text" };
/** They are the same for every trial, so they are rendered once. */
const SHORTCUTS = raw(`${<Keys of={KEYS} />}`);

/** One trial in full: its conversation, its checks and how it differs from earlier ones. */
export function TrialPage({ view, links, audio }: { view: TrialView; links: Links; audio: AudioSource }) {
  const id = trialAnchor(view.position.scenario, view.position.trial);
  return (
    <article id={id} class="trial">
      <FailureLinks view={view} links={links} />
      <Header view={view} links={links} trialId={id} />
      <Comparison view={view} />
      <div class="columns">
        <div>
          <Conversation view={view} trialId={id} audio={audio} />
        </div>
        <div>
          <CheckList checks={view.checks} trialId={id} />
          <Timeline trace={view.trace} isCall={view.recording !== undefined} />
          <section class="panel rerun">
            <h2>{view.isLog ? "Make a scenario of it" : "Run it again"}</h2>
            {view.rerun.map((one) => (
              <Command {...one} />
            ))}
            <Facts of={[`conversation ${view.conversationId}`]} />
          </section>
        </div>
      </div>
      {SHORTCUTS}
    </article>
  );
}

function Command({ folder, command }: CommandInFolder) {
  return (
    <figure>
      <figcaption class="quiet">
        <span>
          In{" "}
          {folder === "." ? (
            "the repository's root"
          ) : (
            <code>
              <Line of={folder} />
            </code>
          )}
        </span>
        <button type="button" class="scripted" data-copy="">
          Copy
        </button>
      </figcaption>
      {/* A browser would otherwise wrap the line between a flag's hyphens. */}
      <pre class="command">
        {command.split(/(?<= )(--[a-z-]+)/).map((part, at) => (at % 2 === 1 ? <span>{part}</span> : part))}
      </pre>
    </figure>
  );
}
