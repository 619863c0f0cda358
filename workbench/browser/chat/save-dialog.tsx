import { useState } from "preact/hooks";
import type { ChatState, Responses } from "../../protocol.ts";
import { ask } from "../api.ts";
import { addressWith, useAction, useLoaded } from "../hooks.ts";
import { Dialog, Notes, Problems } from "../parts.tsx";

const TITLE = "Save as scenario";
const PHRASE_CHECKS = { transcript_contains: "Also says", transcript_excludes: "Never says" };

interface SaveProps {
  chat: ChatState;
  onClose(): void;
}

/** Saves the chat as a scenario, with the checks that are ticked. */
export function SaveDialog(props: SaveProps) {
  const { value: suggested, problems } = useLoaded("checks", () => ask("suggestChecks", { chatId: props.chat.chatId }));
  const [saved, setSaved] = useState<Responses["saveChat"]>();
  if (saved) return <Saved {...props} saved={saved} />;
  if (suggested) return <ChooseChecks {...props} suggested={suggested} onSaved={setSaved} />;
  if (problems.length === 0) return null;
  return (
    <Dialog title={TITLE} onClose={props.onClose}>
      <Problems of={problems} />
    </Dialog>
  );
}

interface ChooseProps extends SaveProps {
  suggested: Responses["suggestChecks"];
  onSaved(saved: Responses["saveChat"]): void;
}

function ChooseChecks({ chat: { chatId }, suggested: { checks, ...suggested }, onSaved, onClose }: ChooseProps) {
  const [name, setName] = useState(suggested.name);
  const [ticked, setTicked] = useState(checks.map(({ recommended }) => recommended));
  const { attempt, problems } = useAction();
  const [phrases, setPhrases] = useState<Record<string, string>>({});
  const assertions = [
    ...checks.filter((_, at) => ticked[at]).map(({ assertion }) => assertion),
    ...Object.entries(phrases).flatMap(([assertion, phrase]) =>
      phrase.trim() ? [{ [assertion]: phrase.trim() }] : [],
    ),
  ];
  const save = () => attempt(() => ask("saveChat", { chatId, name, assertions }).then(onSaved));
  return (
    <Dialog title={TITLE} action="Save" onSubmit={save} onClose={onClose}>
      <p>The scenario says your lines again, with the same variables and mocked results.</p>
      <label class="choice">
        Name
        <input type="text" required value={name} onInput={({ currentTarget }) => setName(currentTarget.value)} />
      </label>
      <fieldset class="suggestions">
        <legend>It passes only if the agent</legend>
        {checks.map(({ label }, at) => (
          <label key={label} class="tick">
            <input type="checkbox" checked={ticked[at]} onChange={() => setTicked(ticked.with(at, !ticked[at]))} />
            {label}
          </label>
        ))}
        {Object.entries(PHRASE_CHECKS).map(([assertion, label]) => (
          <label key={assertion} class="choice">
            {label}
            <input
              type="text"
              dir="auto"
              placeholder="a word or phrase, if any"
              onInput={({ currentTarget }) => setPhrases({ ...phrases, [assertion]: currentTarget.value })}
            />
          </label>
        ))}
      </fieldset>
      <Notes
        of={[
          assertions.length === 0 &&
            "With no check, any answer passes, and reports only show when the answers change. You can add checks in its YAML.",
        ]}
      />
      <Problems of={problems} />
    </Dialog>
  );
}

function Saved({ saved, chat, onClose }: SaveProps & { saved: Responses["saveChat"] }) {
  const { name, file, notes } = saved;
  const { suite, version } = chat.settings;
  return (
    <Dialog title={`Saved ${name}`} onClose={onClose}>
      <p>
        It is in <code>{file}</code>.{" "}
        <a href={addressWith({ suite, version, scenario: name, file, tab: "yaml" }, "/tests")}>Open it in Tests</a>
      </p>
      <Notes of={[version && `A scenario names no version. Choose ${version} again when you run it.`, ...notes]} />
    </Dialog>
  );
}
