import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Diagnostic } from "../../../core/types/diagnostic.ts";
import type { Responses, ScenarioFile } from "../../protocol.ts";
import { ask } from "../api.ts";
import { useAction, useLoaded } from "../hooks.ts";
import { Problems } from "../parts.tsx";
import { createYamlEditor, type LineNote, type YamlEditor } from "./code-mirror.ts";
import { type Draft, drafts, isEdited, rebased, unsavedPaths } from "./drafts.ts";

interface EditorProps {
  path: string;
  /** The editor goes to `line` whenever `place` changes. */
  place?: string;
  line: number;
  onSaved(): void;
}

const WATCH_DISK_MS = 2000;
const TYPING_PAUSE_MS = 350;

/** Edits a scenario file. It follows the file on disk for as long as there are no edits to lose. */
export function Editor(props: EditorProps) {
  const { path } = props;
  const disk = useLoaded(
    path,
    () => ask("readFile", { path }),
    () => WATCH_DISK_MS,
  );
  // The edits to a file that is gone can still be copied or discarded.
  const onDisk = disk.value ?? (unsavedPaths().includes(path) ? drafts.get(path)?.base : undefined);
  return (
    <>
      <Problems of={disk.problems} />
      {onDisk && <OpenFile {...props} onDisk={onDisk} readAgain={disk.reload} />}
    </>
  );
}

function OpenFile({ path, place, line, onSaved, ...disk }: EditorProps & { onDisk: ScenarioFile; readAgain(): void }) {
  const [onDisk, setOnDisk] = useState(disk.onDisk);
  const [, redraw] = useState({});
  const saving = useAction();
  const triedText = useRef("");
  const [parent, editor] = [useRef<HTMLDivElement>(null), useRef<YamlEditor>(null)];

  const currentDraft = () => drafts.get(path) ?? { base: onDisk, text: onDisk.text };
  function setDraft(draft: Draft): void {
    drafts.set(path, draft);
    editor.current?.setText(draft.text);
    redraw({});
  }
  const takeFromDisk = (file: ScenarioFile) => setDraft({ base: file, text: file.text });
  function noticeDisk(file: ScenarioFile): void {
    setOnDisk(file);
    if (!isEdited(currentDraft()) || currentDraft().text === file.text) takeFromDisk(file);
  }
  const save = () =>
    saving.attempt(async () => {
      triedText.current = currentDraft().text;
      const { base, text } = currentDraft();
      const { saved, file } = await ask("saveFile", { ...base, text });
      // What was typed during the request stays an edit.
      if (saved) setDraft({ base: file, text: currentDraft().text });
      noticeDisk(file);
      disk.readAgain();
      onSaved();
    });

  useLayoutEffect(() => {
    if (!parent.current) return;
    const onChange = (text: string) => setDraft({ ...currentDraft(), text });
    const { text } = currentDraft();
    editor.current = createYamlEditor({ parent: parent.current, label: path, text, onChange, onSave: save });
    return editor.current.destroy;
  }, []);
  useLayoutEffect(() => noticeDisk(disk.onDisk), [disk.onDisk]);
  // Saving can move or rename a scenario, and must not move the cursor.
  useEffect(() => editor.current?.goToLine(line), [place]);

  const draft = currentDraft();
  const findings = useFindings(path, draft.text);
  useEffect(() => editor.current?.showNotes(lineNotes(path, findings)), [findings, draft.base.version]);
  const [mistake] = findings.errors.filter((error) => isOnLine(path, error));
  const isStale = draft.base.version !== onDisk.version;
  const goToMistake = () => {
    editor.current?.goToLine(mistake?.line ?? 1);
    editor.current?.focus();
  };

  return (
    <>
      <div class="toolbar">
        <code>{path}</code>
        <p class="quiet" role="status">
          {isEdited(draft) ? "Not saved" : "Saved"}
        </p>
        <div class="buttons">
          {mistake && (
            <button type="button" class="failed mistakes" onClick={goToMistake}>
              Mistake on line {mistake.line}
            </button>
          )}
          <button type="button" aria-disabled={!isEdited(draft)} onClick={() => takeFromDisk(onDisk)}>
            Discard
          </button>
          <button type="button" class="primary" aria-disabled={!isEdited(draft)} onClick={save}>
            Save
          </button>
        </div>
      </div>
      {isStale && <Conflict merged={rebased(draft, onDisk)} onDisk={onDisk} onChoose={setDraft} />}
      <Problems
        of={
          saving.problems.length > 0 && triedText.current === draft.text
            ? [{ message: "It was not saved." }, ...saving.problems]
            : findings.errors.filter((error) => !isOnLine(path, error))
        }
      />
      <div ref={parent} class="editor" />
      <p class="quiet">
        <kbd>Ctrl</kbd> or <kbd>⌘</kbd> with <kbd>S</kbd> saves. <kbd>Esc</kbd> and then <kbd>Tab</kbd> leaves the
        editor.
      </p>
    </>
  );
}

/** Neither choice writes anything. */
function Conflict({
  merged,
  onDisk,
  onChoose,
}: {
  merged?: Draft;
  onDisk: ScenarioFile;
  onChoose(draft: Draft): void;
}) {
  return (
    <div class="problems flaky" role="alert">
      <p>
        This file has changed on disk since you began to edit it, so your edits cannot be saved over it.
        {!merged && " The same lines changed in both. Copy what you want to keep, and load the file."}
      </p>
      <div class="buttons">
        {merged && (
          <button type="button" onClick={() => onChoose(merged)}>
            Load it and keep my edits
          </button>
        )}
        <button type="button" onClick={() => onChoose({ base: onDisk, text: onDisk.text })}>
          Load it and drop my edits
        </button>
      </div>
    </div>
  );
}

/** The mistakes in a text, checked whenever typing pauses. */
function useFindings(path: string, text: string): Responses["checkFile"] {
  const [findings, setFindings] = useState<Responses["checkFile"]>({ errors: [], warnings: [] });
  useEffect(() => {
    let isWanted = true;
    // A server that cannot be reached is reported by the reading of the file.
    const check = () =>
      ask("checkFile", { path, text }).then(
        (found) => isWanted && setFindings(found),
        () => {},
      );
    const timer = setTimeout(check, TYPING_PAUSE_MS);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [path, text]);
  return findings;
}

const isOnLine = (path: string, { file, line }: Diagnostic) => file === path && line !== undefined;

function lineNotes(path: string, { errors, warnings }: Responses["checkFile"]): LineNote[] {
  const notesOf = (found: Diagnostic[], label: string, tone: LineNote["tone"]) =>
    found
      .filter((one) => isOnLine(path, one))
      .map(({ line = 1, message, hint }) => ({ line, tone, text: `${label}: ${message}${hint ? ` (${hint})` : ""}` }));
  return [...notesOf(errors, "Mistake", "failed"), ...notesOf(warnings, "Warning", "flaky")];
}
