// A YAML editor that shows each mistake under its line.
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorState, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, keymap, lineNumbers, WidgetType } from "@codemirror/view";
import { tags } from "@lezer/highlight";

export interface LineNote {
  line: number;
  text: string;
  tone: "failed" | "flaky";
}

class NoteWidget extends WidgetType {
  readonly note: LineNote;

  constructor(note: LineNote) {
    super();
    this.note = note;
  }

  toDOM(): HTMLElement {
    const { text, tone } = this.note;
    return Object.assign(document.createElement("div"), { className: `line-note ${tone}`, textContent: text });
  }
}

const lineAt = (text: Text, number: number) => text.line(Math.min(Math.max(number || 1, 1), text.lines));

const setNotes = StateEffect.define<LineNote[]>();

const notesField = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(shown, { effects, changes, state }) {
    const notes = effects.find((effect) => effect.is(setNotes))?.value as LineNote[] | undefined;
    if (!notes) return shown.map(changes);
    const decorations = notes.flatMap((note) => {
      const { from, to } = lineAt(state.doc, note.line);
      return [
        Decoration.line({ class: `noted ${note.tone}` }).range(from),
        Decoration.widget({ widget: new NoteWidget(note), block: true, side: 1 }).range(to),
      ];
    });
    return Decoration.set(decorations, true);
  },
  provide: (field) => EditorView.decorations.from(field),
});

const COLOURS = HighlightStyle.define([
  { tag: tags.definition(tags.propertyName), class: "yaml-key" },
  { tag: [tags.string, tags.special(tags.string)], class: "yaml-string" },
  { tag: [tags.comment, tags.meta], class: "yaml-comment" },
]);

interface EditorOptions {
  parent: HTMLElement;
  label: string;
  text: string;
  onChange(text: string): void;
  onSave(): void;
}

export type YamlEditor = ReturnType<typeof createYamlEditor>;

export function createYamlEditor({ parent, label, text, onChange, onSave }: EditorOptions) {
  const save = () => {
    onSave();
    return true;
  };
  const extensions = [
    lineNumbers(),
    history(),
    yaml(),
    syntaxHighlighting(COLOURS),
    notesField,
    keymap.of([{ key: "Mod-s", run: save }, indentWithTab, ...defaultKeymap, ...historyKeymap]),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
    EditorView.cspNonce.of(document.getElementById("workbench")?.dataset.nonce ?? ""),
    EditorView.updateListener.of(({ docChanged, state }) => docChanged && onChange(state.doc.toString())),
  ];
  const view = new EditorView({ parent, doc: text, extensions });
  return {
    /** It also forgets the undo history, which would otherwise bring back a text that lacks a change made on disk. */
    setText(doc: string) {
      if (doc === view.state.doc.toString()) return;
      const anchor = Math.min(view.state.selection.main.head, doc.length);
      view.setState(EditorState.create({ doc, extensions, selection: { anchor } }));
    },
    showNotes: (notes: LineNote[]) => view.dispatch({ effects: setNotes.of(notes) }),
    goToLine(number: number) {
      const { from } = lineAt(view.state.doc, number);
      view.dispatch({ selection: { anchor: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
    },
    focus: () => view.focus(),
    destroy: () => view.destroy(),
  };
}
