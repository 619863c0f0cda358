import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ChatSettings, ChatState } from "../../protocol.ts";
import { ask } from "../api.ts";
import { useAction, useLoaded } from "../hooks.ts";
import { Keys, Notes, Problems, ServerHtml } from "../parts.tsx";
import { SaveDialog } from "./save-dialog.tsx";
import { NO_SETTINGS, Settings, withoutBlanks } from "./settings.tsx";

const [WHILE_BUSY_MS, WHILE_IDLE_MS] = [150, 2000];
const ACTIVITIES: Partial<Record<ChatState["phase"], string>> = {
  starting: "Starting the agent…",
  answering: "The agent is answering…",
  ending: "Ending the chat…",
  over: "The chat is over.",
};

const isBusy = (chat?: ChatState | null) => Boolean(chat && chat.phase !== "waiting" && chat.phase !== "over");

export function ChatPage() {
  const {
    value: chat,
    problems,
    reload,
  } = useLoaded<ChatState | null>(
    "chat",
    () => ask("chatState", {}),
    (state) => (isBusy(state) ? WHILE_BUSY_MS : WHILE_IDLE_MS),
  );
  const [chosen, setChosen] = useState<ChatSettings>();
  const [text, setText] = useState("");
  const [toSave, setToSave] = useState<ChatState | null>();
  const chatId = chat?.chatId ?? "";
  const { attempt, problems: refusals } = useAction();

  // A chat that failed before anything was said, as for want of a variable, is simply started again.
  const hasBegun = Boolean(chat && (chat.phase !== "over" || chat.entriesHtml.length > 0));
  const settings = (hasBegun ? chat?.settings : chosen) ?? chat?.settings ?? NO_SETTINGS;
  const canSend = chat !== undefined && (!hasBegun || chat?.phase === "waiting");
  const canSave = Boolean(chat?.entriesHtml.length) && !isBusy(chat);
  const opensItself = !hasBegun && settings.agentFirst;

  // Its first message comes back, so that it need not be typed again.
  useEffect(() => {
    if (chat && !hasBegun) setText((typed) => typed || (chat.firstText ?? ""));
  }, [hasBegun, chat?.phase]);

  function send(event: Event) {
    event.preventDefault();
    if (!canSend || (!opensItself && text.trim() === "")) return;
    attempt(async () => {
      if (hasBegun) await ask("sendMessage", { chatId, text });
      else await ask("startChat", { ...withoutBlanks(settings), text: opensItself ? undefined : text });
      if (!opensItself) setText((typed) => (typed === text ? "" : typed));
      reload();
    });
  }
  const startAgain = () =>
    attempt(async () => {
      setChosen(settings);
      if (chat) await ask("clearChat", { chatId });
      reload();
    });

  return (
    <>
      <div class="toolbar">
        <h1>Chat</h1>
        <div class="buttons">
          <button type="button" class="primary" aria-disabled={!canSave} onClick={() => canSave && setToSave(chat)}>
            Save as scenario
          </button>
          {isBusy(chat) && (
            <button type="button" onClick={() => attempt(() => ask("endChat", { chatId }).then(reload))}>
              Stop
            </button>
          )}
          <button type="button" aria-disabled={!hasBegun} onClick={startAgain}>
            New chat
          </button>
        </div>
      </div>
      <Problems of={problems} />
      <div class="panes chat-panes">
        <Settings settings={settings} isFixed={hasBegun} onChange={setChosen} />
        <section class="panel talk" aria-label="Conversation">
          <Transcript chat={chat} />
          <p class="quiet" role="status">
            {hasBegun && chat && ACTIVITIES[chat.phase]}
          </p>
          <Problems of={[...(chat?.errors ?? []), ...refusals]} />
          <form onSubmit={send}>
            <textarea
              aria-label="Message"
              placeholder={opensItself ? "The agent speaks first" : "Say what a caller would"}
              rows={2}
              dir="auto"
              value={text}
              onInput={({ currentTarget }) => setText(currentTarget.value)}
              onKeyDown={(event) => event.key === "Enter" && !event.shiftKey && !event.isComposing && send(event)}
            />
            <button type="submit" class="primary" aria-disabled={!canSend}>
              {opensItself ? "Start" : "Send"}
            </button>
          </form>
        </section>
      </div>
      {toSave && <SaveDialog chat={toSave} onClose={() => setToSave(null)} />}
      <Keys of={{ Enter: "send", "Shift Enter": "new line" }} />
    </>
  );
}

function Transcript({ chat }: { chat?: ChatState | null }) {
  const log = useRef<HTMLDivElement>(null);
  const entries = chat?.entriesHtml ?? [];
  useLayoutEffect(() => {
    if (entries.length > 0) log.current?.scrollTo({ top: log.current.scrollHeight });
  }, [entries.length]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard has to reach it
    <div ref={log} class="turn transcript" role="log" aria-label="Messages" tabIndex={0}>
      {entries.length === 0 && (
        <p class="empty quiet">Talk to the agent as a caller would. Its tool calls appear as it makes them.</p>
      )}
      {entries.map((html, position) => (
        <ServerHtml key={position} html={html} />
      ))}
      <Notes of={chat?.notes ?? []} />
    </div>
  );
}
