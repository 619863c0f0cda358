import { expect, test } from "vitest";
import { transcriptWithThinkingApart, withThinkingApart } from "../../../../core/play/thinking.ts";
import { SpeechTimer, splitThinking } from "../../../../core/util/thinking.ts";

test.each([
  ["<think>a</think>\n\nb", "b", "a"],
  ["<Thinking>\na\n</Thinking>b", "b", "a"],
  ['<reasoning effort="low">a</reasoning>b <thought>c</thought>d', "b d", "a\nc"],
  ["b <think>a", "b", "a"],
  ["a `x` and `</think>\nb", "b", "a `x` and `"],
  ["<think>a<think>c</think>d</think>b", "b", "a\nc\nd"],
  ["<think>a `</think>b`", "b`", "a `"],
  ["[THINK]a[/THINK]b", "b", "a"],
  ["<seed:think>a</seed:think>b", "b", "a"],
  ["◁think▷a◁/think▷b", "b", "a"],
  ["<|channel|>analysis<|message|>a<|end|><|start|>assistant<|channel|>final<|message|>b", "b", "a"],
  ["a<|channel|>final <|constrain|>json<|message|>{}", "{}", "a"],
  ["analysisWe greet.assistantfinalHello", "Hello", "analysisWe greet."],
  ["<|START_THINKING|>a<|END_THINKING|><|START_RESPONSE|>b", "b", "a"],
  ["<|begin_of_thought|>a<|end_of_thought|>b", "b", "a"],
  ["<|channel>thought\na<channel|>b", "b", "a"],
  ["In the final analysis, the assistant finalised it", "In the final analysis, the assistant finalised it", undefined],
  ["I [think] so, see [THINK](a.html)", "I [think] so, see [THINK](a.html)", undefined],
  ["<think></think>b", "b", ""],
  ["<think>a</think>", "", "a"],
  [" I think <thinker> b ", " I think <thinker> b ", undefined],
  ["Write `<think>` or\n```\n</think>\n```", "Write `<think>` or\n```\n</think>\n```", undefined],
])("%j says %j and thinks %j", (text, speech, thinking) => {
  const split = splitThinking(text);
  expect([split.speech, split.thinking]).toEqual([speech, thinking]);
});

test("thinking may span the messages of one reply", () => {
  expect(withThinkingApart(["<think>a", "b", "c</think>d", "e"].map((text) => ({ text })))).toEqual([
    { text: "", thinking: "a", sent: "<think>a" },
    { text: "", thinking: "b", sent: "b" },
    { text: "d", thinking: "c", sent: "c</think>d" },
    { text: "e" },
  ]);
});

test("a stored transcript has the agent's thinking set apart, and the caller's words left alone", () => {
  const [caller, agent] = ["caller", "agent"].map((role) => ({ role, turn: 1, text: "<think>a</think>b" }));
  const apart = [caller, { ...agent, text: "b", thinking: "a", sent: agent.text }];
  expect(transcriptWithThinkingApart([caller, agent])).toEqual(apart);
  expect(transcriptWithThinkingApart(apart)).toEqual(apart);
});

test.each([
  [["", " ", "Hi", "!"], 2],
  [["<th", "ink>a</", "think>", "\n", "Hi"], 4],
  [["a", "</think>Hi"], 1],
  [["Hi", "<think>a</think>", "!"], 0],
  [["<think>a"], undefined],
])("speech in %j starts with chunk %s", (chunks, expected) => {
  const timer = new SpeechTimer();
  for (const [index, chunk] of chunks.entries()) timer.add(chunk, index);
  expect(timer.firstSpeechAt()).toBe(expected);
});
