// A failed conversation beside a passing one, and a trial's answers beside the previous run's.
import type { Entry } from "../../../core/types/transcript.ts";
import type { Json } from "../../../core/util/json.ts";
import { clipBytes, plural } from "../../text.ts";
import type { Changes, ConversationPair } from "../../view/changes.ts";
import type { FieldChange } from "../../view/comparison/fields.ts";
import { compareAnswers, compareConversations, rowsWithin, type Section } from "../../view/comparison/index.ts";
import { fieldName, outlineOf, type Row, textOf } from "../../view/comparison/rows.ts";
import { markWords, type Passage, type Sides, shortened } from "../../view/comparison/words.ts";
import type { TrialView } from "../../view/trial.ts";
import { directionOf, type Range, readable } from "../direction.ts";
import { GLYPHS, trialAnchor } from "../parts.tsx";
import { Line, laidOut, Text } from "../text.tsx";

const MAX_DIFFERENCES = 4;
const MAX_FIELDS = 12;
/** Every failed trial of the offline file has a comparison, and the whole conversation is on the page anyway. */
const MAX_ROWS_IN_SECTION = 60;
const BRIEF_BYTES = 200;
const QUIET_BYTES = 80;
/** Changed words are marked in the text as it was sent, where these line up only in a fixed-width font. */
const TABLE_OR_CODE = /^ *(\||```)/m;
const SPEAKERS = { caller: "Caller", agent: "Agent", tool: "Call", state: "State" };

export function Comparison({ view }: { view: TrialView }) {
  const { failure, answers, hasAssertions } = view.comparisons;
  const id = `${trialAnchor(view.position.scenario, view.position.trial)}-comparison`;
  return (
    <>
      {failure?.pair && <Failure id={id} caption={failure.caption} pair={failure.pair} />}
      {failure && !failure.pair && (
        <p id={id} class="panel quiet">
          <Line of={failure.caption} />
        </p>
      )}
      {answers && answers.turns.length > 0 && <Answers changes={answers} isOpen={!hasAssertions} />}
    </>
  );
}

function Failure({ id, caption, pair }: { id: string; caption: string; pair: ConversationPair }) {
  const { sections, differences, verdict } = compareConversations(pair);
  const more = differences.length - MAX_DIFFERENCES;
  return (
    <section id={id} class="panel comparison">
      <h2>What differs from a passing conversation</h2>
      <p class="quiet">
        <Line of={caption} />
      </p>
      <ul class="differences">
        {differences.slice(0, MAX_DIFFERENCES).map(({ text }) => (
          <li>
            <Line of={text} />
          </li>
        ))}
        {more > 0 && <li class="quiet">{`and ${more} more`}</li>}
        {verdict && <li>{verdict}</li>}
      </ul>
      <Headings of={FAILURE_SIDES} />
      {sections.map((section) => (
        <Turns section={section} />
      ))}
    </section>
  );
}

/** What two columns are called, and their colours. */
type Columns = Sides<{ name: string; tone: "passed" | "failed" | "running" | "skipped" }>;

const FAILURE_SIDES: Columns = [
  { name: `${GLYPHS.passed} Passing`, tone: "passed" },
  { name: `${GLYPHS.failed} Failing`, tone: "failed" },
];
/** Neither answer is wrong, so neither is red. */
const ANSWER_SIDES: Columns = [
  { name: "Before", tone: "skipped" },
  { name: "Now", tone: "running" },
];

/** Only for the eye, since each cell names its own side to a screen reader and on a narrow screen. */
function Headings({ of }: { of: Columns }) {
  return (
    <div class="sides headings" aria-hidden="true">
      {of.map(({ name, tone }) => (
        <b class={tone}>{name}</b>
      ))}
    </div>
  );
}

function Turns({ section: { isOpen, title, summary, rows, differences } }: { section: Section }) {
  const shown = rowsWithin(rows, MAX_ROWS_IN_SECTION);
  const spansTurns = rows[0]?.turn !== rows.at(-1)?.turn;
  return (
    <details class="turns" open={isOpen}>
      <summary>
        <b>{title}</b> <span class={differences.length > 0 ? "badge flaky" : "quiet"}>{summary}</span>
      </summary>
      {shown.map((row) => (
        <Pair
          row={row}
          columns={FAILURE_SIDES}
          showsTurn={spansTurns}
          marksWords={isOpen && differences.length === 0}
        />
      ))}
      {shown.length < rows.length && <p class="quiet">{`${rows.length - shown.length} more left out`}</p>}
    </details>
  );
}

interface PairProps {
  row: Row;
  columns: Columns;
  showsTurn: boolean;
  /** Whether the agent's other words may matter. If not, only a changed figure is highlighted. */
  marksWords: boolean;
}

function Pair({ row, columns, showsTurn, marksWords }: PairProps) {
  const { turn, role, tool, before, after, weight, note, checked, generated, reworded, figures } = row;
  const isShared = before && after && weight !== "major" && !reworded && generated.length === 0;
  const marksAll = role === "agent" && (checked || (marksWords && weight === "minor"));
  const words = reworded && markWords([textOf(before), textOf(after)], marksAll ? undefined : (figures ?? [[], []]));
  return (
    <div class={`pair ${weight}`}>
      <p class="about">
        <span>{showsTurn ? `Turn ${turn} · ${SPEAKERS[role]}` : SPEAKERS[role]}</span>
        {tool !== undefined && (
          <code>
            <Line of={tool} />
          </code>
        )}
        <span class="finding">
          <Line of={note} />
        </span>
      </p>
      {isShared ? (
        <div class="shared">
          <Outline entry={after} isQuiet />
        </div>
      ) : (
        <div class="sides">
          {([0, 1] as const).map((side) => (
            <div class={`side ${columns[side].tone}${weight === "major" || marksAll ? " tinted" : ""}`}>
              <b class="side-name">{columns[side].name}</b>
              <Cell row={row} side={side} words={words ? words[side] : undefined} />
            </div>
          ))}
        </div>
      )}
    </div>
  );
}

function Cell({ row, side, words }: { row: Row; side: 0 | 1; words?: Passage[] }) {
  const { turn, role, before, after, fields, generated, unreached } = row;
  const hasFields = fields.length + generated.length > 0;
  const entry = side === 0 ? before : after;
  if (!entry)
    return (
      <i>
        {unreached
          ? "not reached"
          : role === "tool"
            ? row.movedTo === undefined
              ? "no such call"
              : "no such call on this turn"
            : "nothing"}
      </i>
    );
  return (
    <>
      {entry.turn !== turn && <i>{`on turn ${entry.turn}`}</i>}
      {words && <Marked of={words} />}
      {!words && hasFields && textOf(entry) !== "" && <Text of={clipBytes(textOf(entry), 2 * BRIEF_BYTES)} />}
      {!words && !hasFields && <Outline entry={entry} />}
      {fields.length > 0 && <ChangedFields changes={fields} side={side} />}
      {generated.length > 0 && <ChangedFields changes={generated} side={side} isQuiet />}
      {hasFields && role === "tool" && <Outline entry={entry} isQuiet />}
    </>
  );
}

/** An entry in a line or two. A call that is only there to be recognised `isQuiet`. */
function Outline({ entry, isQuiet }: { entry: Entry; isQuiet?: boolean }) {
  if (entry.role === "caller" || entry.role === "agent") return <Text of={outlineOf(entry, BRIEF_BYTES)} />;
  return (
    <code class={isQuiet ? "quiet" : undefined}>
      <Text of={outlineOf(entry, isQuiet ? QUIET_BYTES : BRIEF_BYTES)} direction="ltr" />
    </code>
  );
}

/** Ids and times that were probably generated are `isQuiet`, so that they do not compete with a real change. */
function ChangedFields({ changes, side, isQuiet }: { changes: FieldChange[]; side: 0 | 1; isQuiet?: boolean }) {
  return (
    <ul class={isQuiet ? "fields generated quiet" : "fields"}>
      {changes.slice(0, MAX_FIELDS).map((change) => (
        <li>
          <code>
            <Line of={clipBytes(fieldName(change), BRIEF_BYTES)} />:
          </code>{" "}
          <FieldValue change={change} side={side} isQuiet={isQuiet} />
        </li>
      ))}
      {changes.length > MAX_FIELDS && <li>{`and ${plural(changes.length - MAX_FIELDS, "more field")}`}</li>}
    </ul>
  );
}

function FieldValue({ change, side, isQuiet }: { change: FieldChange; side: 0 | 1; isQuiet?: boolean }) {
  const { before, after } = change;
  const value: Json | undefined = side === 0 ? before : after;
  if (value === undefined) return <i>absent</i>;
  const isProse = typeof before === "string" && typeof after === "string" && /\s/.test(before + after);
  if (isProse) return <Marked of={shortened(markWords([before, after])[side])} />;
  const text = <Text of={clipBytes(JSON.stringify(value), BRIEF_BYTES)} direction="ltr" />;
  return <code>{isQuiet ? text : <mark>{text}</mark>}</code>;
}

/** A text with its changed words highlighted. */
function Marked({ of }: { of: Passage[] }) {
  let source = "";
  // Spelling out a control character makes a text longer, so each position is that in the text as it is shown.
  const shownLength = () => readable(source).length;
  const marks = of.flatMap(({ text, changed }): Range[] => {
    const start = changed ? shownLength() : 0;
    source += text;
    return changed ? [{ start, end: shownLength() }] : [];
  });
  const text = readable(source);
  const direction = directionOf(text);
  return (
    <span class={TABLE_OR_CODE.test(text) ? "text columned" : "text"} dir={direction}>
      {text === "" ? <i>no words</i> : laidOut(text, direction, marks)}
    </span>
  );
}

function Answers({ changes, isOpen }: { changes: Changes; isOpen: boolean }) {
  const { turns, turnsLeftOut } = changes;
  return (
    <details class="panel comparison" open={isOpen}>
      <summary>{`${plural(turns.length + turnsLeftOut, "answer")} changed since the previous run`}</summary>
      <Headings of={ANSWER_SIDES} />
      {compareAnswers(changes).map((row) => (
        <Pair row={row} columns={ANSWER_SIDES} showsTurn marksWords />
      ))}
      {turnsLeftOut > 0 && <p class="quiet">{plural(turnsLeftOut, "later turn")} left out</p>}
    </details>
  );
}
