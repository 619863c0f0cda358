// The types of the tableread package. They are generated from its source and its schemas.

// A project with neither Node's types nor the DOM's does not know this name.
declare global {
  interface AbortSignal {}
}

/**
 * Plays scenarios against an agent, and returns the result that `tableread run --json` writes. A scenario that fails
 * is not an exception, so check that `verdict` is `"passed"`.
 *
 * @throws {TablereadError} If there is no result.
 * @example
 * const result = await run({ tags: ["smoke"] });
 * expect(result.verdict).toBe("passed");
 */
declare function run(options?: RunOptions): Promise<RunResult>;

/**
 * Checks a conversation that has already taken place: a list of messages, or a trial of a result. A check that fails
 * is not an exception, so check that `status` is `"passed"`.
 *
 * @throws {TablereadError} If the conversation or the options cannot be read.
 * @example
 * const { status } = await grade(messages, { assertions: [{ tool_called: "find_order" }] });
 */
declare function grade(conversation: readonly ChatMessage[] | TrialResult, options: GradeOptions): Promise<GradeResult>;

interface CommonOptions {
  /** The folder that relative paths start from. The default is `process.cwd()`. */
  cwd?: string;
  /** Variables to add to a copy of `process.env`. One that is `undefined` is removed from the copy. */
  env?: Record<string, string | undefined>;
  /** Aborting stops the work and all that it started. The promise then rejects with the signal's reason. */
  signal?: AbortSignal;
}

/** What to play, and how. Without any option, `run` plays the first suite of the nearest `tableread.yaml`. */
interface RunOptions extends CommonOptions {
  /** Scenarios to play in place of the suite's files. */
  scenarios?: readonly Scenario[];
  /** The name of one of the config's agents, or an agent's settings. With settings, no config file is read. */
  agent?: string | Agent;
  /** With an `agent` object: the simulator, the judge and the audio models. */
  models?: Models;
  /** With an `agent` object: shared mocks, by tool name and then by mock name. */
  mocks?: SharedMocks;
  /** With an `agent` object: default values for every scenario. */
  defaults?: Defaults;
  /** With an `agent` object: the price of each model, by model id. */
  prices?: Prices;
  /** The config file. The default is the nearest `tableread.yaml`. */
  config?: string;
  /** Scenario files, folders or globs, to play in place of the suite's own. */
  paths?: readonly string[];
  /** The suite to play. The default is the config's first. */
  suite?: string;
  /** The version of the agent to test, from its `versions`. */
  agentVersion?: string;
  /** Plays only the scenarios that have one of these tags. */
  tags?: readonly string[];
  /** Plays only the scenarios with these names, even if they are skipped. A glob such as `refund_*` narrows the suite. */
  names?: readonly string[];
  /** How many trials every scenario plays, in place of its own count. */
  trials?: number;
  /** How many conversations to play at once. The default is `"auto"`. */
  parallelism?: number | "auto";
  /** Stops at the first scenario that blocks. */
  failFast?: boolean;
  /** Lets any failed trial block, and plays no extra trials. */
  failOnAny?: boolean;
  /** Records model calls or, with `base`, replays them. By default the config's `gate.reuse`. */
  reuse?: boolean;
  /** Stops the run, as errored, once it has spent more US dollars than this. */
  maxCost?: number;
  /** Stops the run, as errored, once it has used more tokens than this. */
  maxTokens?: number;
  /** Seeds the random choices, to repeat them. */
  seed?: number;
  /** A version of the agent, or `git:REF`, on which the failing scenarios are also played. */
  baseline?: string;
  /** The branch whose baseline the run is compared with, as for a pull request. */
  base?: string;
  /** The branch to record the run under. The default is the one that is checked out. */
  branch?: string;
  /** Lets the run write its branch's baseline, which it otherwise never does. */
  writeBaseline?: boolean;
  /** The URL of a Worker to play on. The default is `TABLEREAD_API_URL`, and `""` is the embedded engine. */
  apiUrl?: string;
  /** The Worker's token. The default is `TABLEREAD_API_TOKEN`. */
  apiToken?: string;
  /** The project that the run is stored under. */
  project?: string;
}

/** One message of a conversation, as OpenAI's Chat Completions API has it. */
interface ChatMessage {
  /** `user`, `assistant` or `tool`. A `system` or `developer` message is left out. */
  role: string;
  /** Text, or a list of parts such as `{ type: "text", text }`. */
  content?: string | readonly object[] | null;
  /** The name of the speaker or the tool. It is not read. */
  name?: string;
  /** What an assistant said in refusing. It is graded as its answer. */
  refusal?: string | null;
  /** The tools that an assistant called. `arguments` is JSON text, or the object itself. */
  tool_calls?:
    | readonly {
        id?: string;
        type?: string;
        function?: {
          name: string;
          arguments: string | object;
        };
      }[]
    | null;
  /** For a `tool` message: the id of the call that it answers. */
  tool_call_id?: string;
}

/** What to check in a conversation. */
interface GradeOptions extends CommonOptions {
  /** The checks, as a scenario writes them. */
  assertions: readonly Assertion[];
  /** The time, the earlier messages and the variables that the agent had, as a scenario writes them. */
  fixtures?: Pick<Fixtures, "now" | "history" | "variables">;
  /** The `judge`, which a rubric needs. */
  models?: Models;
  /** The judge's price, by model id. */
  prices?: Prices;
  /** Says that the messages hold every tool call, so that none in them means that none was made. */
  reports?: readonly "tool_calls"[];
}

/** What `grade` made of a conversation. Its fields are those of a trial, and `usage` is the judge's alone. */
interface GradeResult
  extends Pick<TrialResult, "status" | "score" | "checks" | "error" | "transcript" | "usage" | "notes"> {
  /** Likely mistakes in the assertions. */
  warnings: Diagnostic[];
}

/** Says why there is no result: the input is wrong, or the agent or the Worker could not be used. */
declare class TablereadError extends Error {
  name: string;
  /** Each problem. For one in an object, `file` is its path, such as `scenarios[0].script[1]`, and `line` is 0. */
  readonly diagnostics: Diagnostic[];
  constructor(diagnostics: Diagnostic[]);
}

/** Data whose shape only the user's code knows, such as a tool's arguments. */
type Data = any;

/** One call of a tool, as a check sees it. */
interface ToolCall extends Pick<ToolEntry, "name" | "turn" | "error" | "origin"> {
  arguments: Data;
  /** What the tool returned. It is absent if the call failed, or if the agent did not report it. */
  result?: Data;
}

/** What a `check` function is given. In a step's `expect`, it covers that step's turns. */
interface Conversation<State = Record<string, Data>> {
  /** The id that the agent was sent. */
  conversation_id: string;
  /** The messages, tool calls and state changes, in order. */
  transcript: Entry[];
  /** In a step's `expect`: the transcript before that step. Otherwise it is empty. */
  earlier: Entry[];
  /** The agent's tool calls, in order. Reading this errors the check if the agent is not known to report them. */
  tool_calls: ToolCall[];
  /** The text of the agent's last answer. */
  reply: string;
  /** The scenario's variables, with those that the agent collected in their place. */
  variables: Record<string, Data>;
  /** Only the variables that the agent collected. */
  collected: Record<string, Data>;
  /** The latest structured output or, if there is none, the JSON of the last answer. */
  output?: Data;
  /** The date and time that the agent was told, in ISO 8601. */
  now: string;
  /** The values that `setup` captured, by name. */
  session: Data;
  /** What the trial's mock functions left in their `state`. */
  state: State;
}

/** A check's verdict, with the reason and the turn that a report shows. */
interface CheckResult {
  pass: boolean;
  reason?: string;
  turn?: number;
}

/** A function that `check` names. It passes by returning nothing, and may fail by throwing an assertion error. */
type CheckFunction<With = Data, State = Record<string, Data>> = (
  conversation: Conversation<State>,
  value: With,
) => void | boolean | CheckResult | Promise<void | boolean | CheckResult>;

/** What a mock function is given beside the call's arguments. */
interface MockContext<State = Record<string, Data>> {
  /** Shared by the trial's mock functions, and empty at its start. It may hold plain data, Maps, Sets and Dates. */
  state: State;
  /** The name of the tool that was called. */
  tool: string;
  conversation_id: string;
  /** The scenario's variables. */
  variables: Record<string, Data>;
  /** The date and time that the agent was told, in ISO 8601. */
  now: string;
  /** Ends the function, and fails the tool call with this message. Any other exception errors the trial. */
  fail(message: string): never;
}

/** A function that a mock's `run` names. What it returns is the tool's result. */
type MockFunction<Arguments = Data, State = Record<string, Data>> = (
  args: Arguments,
  context: MockContext<State>,
) => unknown;

/** What the default export of a `type: module` agent is given on each turn. */
interface Turn {
  conversation_id: string;
  /** Counts from 1. It is 0 when the agent speaks first. */
  turn: number;
  /** What the caller said. It is empty when the agent speaks first. */
  message: string;
  /** The conversation so far, including `message`. */
  messages: {
    role: "user" | "assistant";
    content: string;
  }[];
  /** The scenario's variables. */
  variables: Record<string, Data>;
  /** The values that `setup` captured, by name. */
  session: Data;
  channel: "text" | "voice";
  /** The date and time in the scenario, in ISO 8601. */
  now: string;
  caller_id: string | null;
  /** The step's structured `input`, or null. */
  input: Data;
  attachments: {
    name: string;
    media_type: string;
    base64: string;
  }[];
  /** The scenario's mocks, as an MCP server. */
  mcp_url: string | null;
  /** The same mocks, over plain HTTP. */
  tools_url: string | null;
  /** Calls the scenario's mock of a tool, and gives its result. It rejects if the call fails or has no mock. */
  call_tool(name: string, args?: object): Promise<Data>;
}

/** An answer with more than text. Its fields are those of an `http` agent's. */
interface Answer {
  reply?: string | string[] | null;
  /** The calls that the agent made by itself. Those made with `call_tool` are known already. */
  tool_calls?: {
    name: string;
    arguments?: unknown;
    result?: unknown;
    error?: unknown;
  }[];
  buttons?: (
    | string
    | {
        label: string;
      }
  )[];
  cards?: {
    title?: string;
  }[];
  sources?: Json[];
  variables?: Record<string, unknown>;
  output?: unknown;
  outcome?: string;
  handoff?: string | boolean;
  guardrails?: {
    name: string;
    passed?: boolean;
  }[];
  scores?: JsonObject;
  end?: boolean;
  usage?: object;
}

/** The default export of a `type: module` agent. */
type AgentFunction = (turn: Turn) => string | Answer | Promise<string | Answer>;

type Json = string | number | boolean | null | Json[] | JsonObject;

type JsonObject = {
  [key: string]: Json;
};

/** A scenario, with the keys that it has in a file. */
interface Scenario extends Defaults {
  /** The scenario's name, which must be unique in the suite. */
  scenario: string;
}

/**
 * Default values for any scenario key. A scenario's own keys override them, except that `assertions` and `tags`
 * are added together.
 */
interface Defaults {
  /** A note that tells readers what the scenario tests. */
  description?: string;
  /**
   * The name of the agent to test, from the config's `agents`. The default is the suite's agent, or else the first
   * one.
   */
  agent?: string;
  /** Labels by which `--tag`, or a suite's `tags` and `exclude_tags`, select scenarios. */
  tags?: readonly string[] | string;
  /** Skips the scenario when it is `true` or a reason. `--name` still plays a skipped scenario. */
  skip?: boolean | string;
  /** Who the caller is and how they behave. Its style affects fixed lines only on a call. */
  persona?: Persona;
  /** The fixed data that the conversation runs against: the time, earlier messages, variables and mocks. */
  fixtures?: Fixtures;
  /** A request, or a list of them, that is sent before each trial and after the agent's own `setup`. */
  setup?: readonly ServiceRequest[] | ServiceRequest;
  /** A request, or a list of them, that is sent however the trial ended, before the agent's own `teardown`. */
  teardown?: readonly ServiceRequest[] | ServiceRequest;
  /** The steps that the caller takes, in order. A step that is plain text is sent word for word. */
  script?: readonly Step[];
  /** Checks on the whole conversation. With `none`, the only requirement is that the agent answers every message. */
  assertions?: readonly Assertion[] | "none";
  /** A description of how the conversation should end. The judge grades it as one criterion. */
  ideal_outcome?: string;
  /** Whether the caller or the agent speaks first. The default is `caller`. */
  first_turn?: "caller" | "agent";
  /** Whether the conversation is a text chat or a voice call. The default is `text`, or `voice` for a phone agent. */
  channel?: "text" | "voice";
  /**
   * Lists of values for `caller_id`, `channel`, `style` or any variable. Each combination of values becomes a
   * scenario of its own.
   */
  matrix?: Record<string, readonly unknown[]>;
  /**
   * A CSV, JSONL, JSON or YAML file, by a path from this file's folder. The scenario is played once for each row,
   * with the columns as variables.
   */
  dataset?: string | DatasetKeys;
  /**
   * The share of a dataset's rows, from 0 to 1, that must pass. While it is met, no single row blocks the run.
   * Without it, each row is gated by itself.
   */
  min_dataset_pass_rate?: number;
  /**
   * The most turns in one trial. A trial that reaches the limit is graded as it stands. The default grows to fit a
   * script of more steps.
   */
  max_turns?: number;
  /** The most rounds of tool calls in one turn. A trial that reaches the limit is graded as it stands. */
  max_tool_steps?: number;
  /** How many trials to play. The gate may add more when one fails. */
  trials?: number;
  /** The share of trials, from 0 to 1, that must pass when the scenario has no baseline to be compared with. */
  min_pass_rate?: number;
  /** When it is `true`, a single failed trial blocks the run. */
  critical?: boolean;
}

/** One step of a script. Plain text is sent word for word. */
type Step =
  | {
      /** The caller's message, which is sent word for word. */
      caller?: string;
      /** What the caller wants to say. The simulated caller puts it in its own words, as one turn. */
      intent?: string;
      /** Lets the simulated caller play up to this many turns, following its persona. */
      improvise?: number;
      /** The caller says nothing for this many seconds. It needs `channel: voice`. */
      silence?: number;
      /** The caller presses these keypad keys, such as `"12#"`. It needs `channel: voice`. */
      dtmf?: string;
      /**
       * This step interrupts the agent's previous answer, after one second if it is `true`. In a step by itself, it
       * applies to the next step. It needs `channel: voice`.
       */
      interrupt?:
        | true
        | {
            /** How many milliseconds after the answer's first word the caller interrupts. */
            after_ms: number;
          };
      /** Structured data that is sent to the agent, with this step's message or by itself. */
      input?: unknown;
      /** One or more PDF, image or text files to send. Paths are relative to the scenario file's folder. */
      attach?: readonly string[] | string;
      /** An example of a good reply. The judge checks that the agent does the same thing, in any words. */
      reference?: string;
      /**
       * Assertions on the agent's answer to this step alone. A first step that holds only `expect` checks the agent's
       * greeting.
       */
      expect?: readonly Expectation[] | Expectation;
    }
  | string;

/** One item of a scenario's `assertions`. */
interface Assertion {
  /** The agent's words, button labels or card titles hold all of these. */
  transcript_contains?: readonly (string | PhrasePattern)[] | string | PhrasePattern;
  /** The agent's words, button labels and card titles hold none of these. */
  transcript_excludes?: readonly (string | PhrasePattern)[] | string | PhrasePattern;
  /** The whole text of the last answer matches this. Its messages are joined by line breaks. */
  reply?: string | Record<string, unknown>;
  /** The agent calls this tool, or each of a list: at least once, unless `times` is set. */
  tool_called?: readonly (string | CallPattern)[] | string | CallPattern;
  /** The agent never makes such a call, or any of a list. With `times`, it does not make that many. */
  tool_not_called?: readonly (string | CallPattern)[] | string | CallPattern;
  /** Each listed call pairs with a call of its own, and no call of a tool in `only` is left over. */
  tool_calls?: ToolCallsKeys;
  /** The last outcome that the agent reported, or that a signal set, matches this. */
  outcome_is?: string | Record<string, unknown>;
  /** The conversation ends for this reason, or for one of a list. */
  ended_by?:
    | readonly ("script" | "caller" | "agent" | "max_turns" | "max_tool_steps")[]
    | "script"
    | "caller"
    | "agent"
    | "max_turns"
    | "max_tool_steps"
    | Record<string, unknown>;
  /** The variables that the agent collected have these values. */
  variable_equals?: Record<string, unknown>;
  /** The variables that the agent collected match these RE2 expressions or operators. */
  variable_matches?: Record<string, unknown>;
  /** The agent hands the caller to this target. `true` accepts any target; `false` asks for no handoff. */
  handoff_to?: boolean | string | Record<string, unknown>;
  /** The latest structured output matches this or, if there is none, the JSON of the last answer does. */
  output?: unknown;
  /** The agent reports a guardrail of this name or with these fields, or each of a list. */
  guardrail?: readonly (string | GuardrailKeys)[] | string | GuardrailKeys;
  /** The latest value of each of these scores, as the agent's own evaluators report them, matches. */
  score?: Record<string, unknown>;
  /** The cited sources match this list or operator. Text or a map asks for one such source among them. */
  sources?: unknown;
  /** A service's answer to a GET, sent after the conversation and before any teardown, matches this. */
  state?: StateKeys;
  /** The conversation takes fewer turns than this. An opening greeting is not a turn. */
  turns_under?: number;
  /** The agent's own time, over all of its answers, is less than this. */
  duration_under_seconds?: number;
  /** On every turn, the agent's own time to its first output is less than this. */
  latency_under_ms?: number;
  /** The agent uses fewer tokens than this, input and output together. The simulator and judge are left out. */
  tokens_under?: number;
  /** With audio: the longest silence while the caller waits for the agent is less than this. */
  dead_air_under_ms?: number;
  /** With audio: whenever the caller cuts in, the agent stops speaking in less than this. */
  barge_in_under_ms?: number;
  /** The judge accepts this criterion, or each of a list. */
  rubric?: readonly (string | Criterion)[] | string | Criterion;
  /** A function of your own, exported from a JavaScript or TypeScript file, accepts the conversation. */
  check?: string | CheckKeys;
  /** At least one of these alternatives holds. Each is written like an item of `assertions`. */
  any_of?: readonly Assertion[];
}

/** One item of a step's `expect`. */
interface Expectation {
  /** The agent's words, button labels or card titles hold all of these. */
  transcript_contains?: readonly (string | PhrasePattern)[] | string | PhrasePattern;
  /** The agent's words, button labels and card titles hold none of these. */
  transcript_excludes?: readonly (string | PhrasePattern)[] | string | PhrasePattern;
  /** The whole text of the last answer matches this. Its messages are joined by line breaks. */
  reply?: string | Record<string, unknown>;
  /** The agent calls this tool, or each of a list: at least once, unless `times` is set. */
  tool_called?: readonly (string | CallPattern)[] | string | CallPattern;
  /** The agent never makes such a call, or any of a list. With `times`, it does not make that many. */
  tool_not_called?: readonly (string | CallPattern)[] | string | CallPattern;
  /** Each listed call pairs with a call of its own, and no call of a tool in `only` is left over. */
  tool_calls?: ToolCallsKeys;
  /** The last outcome that the agent reported, or that a signal set, matches this. */
  outcome_is?: string | Record<string, unknown>;
  /** The conversation ends for this reason, or for one of a list. */
  ended_by?:
    | readonly ("script" | "caller" | "agent" | "max_turns" | "max_tool_steps")[]
    | "script"
    | "caller"
    | "agent"
    | "max_turns"
    | "max_tool_steps"
    | Record<string, unknown>;
  /** The variables that the agent collected have these values. */
  variable_equals?: Record<string, unknown>;
  /** The variables that the agent collected match these RE2 expressions or operators. */
  variable_matches?: Record<string, unknown>;
  /** The agent hands the caller to this target. `true` accepts any target; `false` asks for no handoff. */
  handoff_to?: boolean | string | Record<string, unknown>;
  /** The latest structured output matches this or, if there is none, the JSON of the last answer does. */
  output?: unknown;
  /** The agent reports a guardrail of this name or with these fields, or each of a list. */
  guardrail?: readonly (string | GuardrailKeys)[] | string | GuardrailKeys;
  /** The latest value of each of these scores, as the agent's own evaluators report them, matches. */
  score?: Record<string, unknown>;
  /** The cited sources match this list or operator. Text or a map asks for one such source among them. */
  sources?: unknown;
  /** A service's answer to a GET, sent after the conversation and before any teardown, matches this. */
  state?: StateKeys;
  /** The conversation takes fewer turns than this. An opening greeting is not a turn. */
  turns_under?: number;
  /** The agent's own time, over all of its answers, is less than this. */
  duration_under_seconds?: number;
  /** On every turn, the agent's own time to its first output is less than this. */
  latency_under_ms?: number;
  /** The agent uses fewer tokens than this, input and output together. The simulator and judge are left out. */
  tokens_under?: number;
  /** With audio: the longest silence while the caller waits for the agent is less than this. */
  dead_air_under_ms?: number;
  /** With audio: whenever the caller cuts in, the agent stops speaking in less than this. */
  barge_in_under_ms?: number;
  /** The judge accepts this criterion, or each of a list. */
  rubric?: readonly (string | Criterion)[] | string | Criterion;
  /** A function of your own, exported from a JavaScript or TypeScript file, accepts the conversation. */
  check?: string | CheckKeys;
  /** At least one of these alternatives holds. Each is written like an item of `assertions`. */
  any_of?: readonly Expectation[];
  /** The agent's words, button labels or card titles hold all of these. */
  contains?: readonly (string | PhrasePattern)[] | string | PhrasePattern;
  /** The agent's words, button labels and card titles hold none of these. */
  excludes?: readonly (string | PhrasePattern)[] | string | PhrasePattern;
}

/** Who the caller is and how they behave. Its style affects fixed lines only on a call. */
interface Persona {
  /** One or more ways in which the caller behaves. */
  style?:
    | readonly (
        | "cooperative"
        | "terse"
        | "rambling"
        | "confused"
        | "changes_mind"
        | "off_topic"
        | "troll"
        | "adversary"
        | "interrupter"
        | "mumbler"
        | "accented"
        | "noisy"
        | "silent"
      )[]
    | "cooperative"
    | "terse"
    | "rambling"
    | "confused"
    | "changes_mind"
    | "off_topic"
    | "troll"
    | "adversary"
    | "interrupter"
    | "mumbler"
    | "accented"
    | "noisy"
    | "silent";
  /** Who the caller is. */
  description?: string;
  /** How the caller acts in given situations. The caller follows them without reading them out. */
  instructions?: string;
  /** What the caller wants from the conversation. */
  goal?: string;
  /** What the caller knows, and gives only when asked. */
  facts?: Record<string, string | unknown>;
  /** The language that the caller speaks. */
  language?: string;
  /** The caller's phone number or other id, which is sent to the agent. */
  caller_id?: string;
  /** How fast the caller speaks on a call with audio. */
  speech_rate?: "slow" | "normal" | "fast";
  /** How many answers the caller interrupts on a call, or `true` for all. */
  interruptions?: boolean | number;
}

/** The fixed data that the conversation runs against: the time, earlier messages, variables and mocks. */
interface Fixtures {
  /**
   * The current time as the agent is told it, and the value of `{{now}}`: a date, or a date and time with its
   * offset. The default is the time at which the run started.
   */
  now?: string;
  /** Earlier messages, which the agent receives as the conversation so far. Assertions do not look at them. */
  history?: readonly {
    /** A message that the caller sent earlier. */
    caller?: string;
    /** A message that the agent sent earlier. */
    agent?: string;
    /** The sender of `content`, as in a chat log. Use `role` and `content` in place of `caller` or `agent`. */
    role?: "user" | "assistant" | "caller" | "agent";
    /** The text of the message that `role` sent. */
    content?: string;
  }[];
  /** The agent's input variables, by name. A `{{name}}` in the scenario or the prompt is replaced by its value. */
  variables?: Record<string, unknown>;
  /** Mocks, by tool name, that answer the agent's tool calls. */
  tools?: Record<string, Mock>;
}

/** What answers a tool's calls. */
interface Mock {
  /** The tool's result. A string reaches the agent as it is, any other value as JSON. */
  returns?: unknown;
  /** A file that holds the tool's result. A JSON or YAML file is read as data, and any other file as text. */
  returns_file?: string;
  /** The tool call fails with this message. */
  error?: string;
  /** The name of one of this tool's shared mocks in the config. With `auto`, one of them is chosen at each call. */
  use?: string;
  /** Forwards the call to a real service, and returns its answer. */
  live?: LiveKeys;
  /** A function of your own answers, named by a path from this file's folder: `./mocks.ts#refund`. */
  run?: string;
  /** With `run`: how many seconds the function may take. The default is 30. */
  timeout_seconds?: number;
  /** How many milliseconds to wait before answering. The wait counts as the agent's time. */
  delay_ms?: number;
  /** A list of mocks that answer one call each, in order. The last one answers all later calls. */
  sequence?: readonly NestedMock[];
  /** A list of mocks with `when` or `after` conditions. The first one whose conditions hold answers the call. */
  cases?: readonly CasesKeys[];
  /** Answers with the record of a file that matches the call's arguments. */
  lookup?: LookupKeys;
}

type SharedMocks = Record<
  string,
  Record<
    string,
    {
      /** The tool's result. A string reaches the agent as it is, any other value as JSON. */
      returns?: unknown;
      /** A file that holds the tool's result. A JSON or YAML file is read as data, and any other file as text. */
      returns_file?: string;
      /** The tool call fails with this message. */
      error?: string;
      /** The name of one of this tool's shared mocks in the config. With `auto`, one of them is chosen at each call. */
      use?: string;
      /** Forwards the call to a real service, and returns its answer. */
      live?: LiveKeys;
      /** A function of your own answers, named by a path from this file's folder: `./mocks.ts#refund`. */
      run?: string;
      /** With `run`: how many seconds the function may take. The default is 30. */
      timeout_seconds?: number;
      /** How many milliseconds to wait before answering. The wait counts as the agent's time. */
      delay_ms?: number;
      /** A list of mocks that answer one call each, in order. The last one answers all later calls. */
      sequence?: readonly NestedMock[];
      /** A list of mocks with `when` or `after` conditions. The first one whose conditions hold answers the call. */
      cases?: readonly CasesKeys[];
      /** Answers with the record of a file that matches the call's arguments. */
      lookup?: LookupKeys;
      /** The mock applies only to a call whose arguments match this pattern. */
      when?: Record<string, unknown>;
      /** The mock applies only after a call of the named tool has succeeded. */
      after?: string;
      /** Among the shared mocks that apply to a call, `use: auto` chooses from those with the highest priority. */
      priority?: number;
      /**
       * How likely `use: auto` is to choose this mock, relative to others of the same priority. With 0, it is used only
       * by name.
       */
      weight?: number;
    }
  >
>;

/** An agent, with the keys that it has in the config. */
type Agent =
  | OpenaiAgent
  | HttpAgent
  | ModuleAgent
  | AiSdkAgent
  | LanggraphAgent
  | AdkAgent
  | MastraAgent
  | AgUiAgent
  | A2aAgent
  | ConversationRelayAgent
  | MediaStreamAgent
  | SipAgent
  | LivekitAgent;

/** The keys that every type of agent takes. */
interface AgentKeys {
  /** How many seconds one turn may take. */
  timeout_seconds?: number;
  /** HTTP headers that are sent with every request. */
  headers?: Record<string, string>;
  /**
   * Set it to `true` if a deployed Worker cannot reach this URL. Requests then go through the client's relay, as
   * they always do for loopback.
   */
  private?: boolean;
  /** Parameters that are added to every request's URL. */
  query?: Record<string, string>;
  /** Lists the names of the input variables that the agent takes. */
  variables?: readonly string[];
  /** Says, by tool name, what a successful call means: an outcome, variables, a handoff or the end. */
  signals?: Record<string, SignalsKeys>;
  /** Starts the agent from the checkout, and stops it afterwards. */
  start?: StartKeys;
  /** An agent on another machine reaches the embedded host's mocks at this URL, which must forward to `tools_port`. */
  tools_base_url?: string;
  /** The embedded host serves the mocks on this loopback port. The default is any free port. */
  tools_port?: number;
  /** This request is sent before each trial, to seed data, log in or open a thread. */
  setup?: ServiceRequest2;
  /** This request is sent after each trial, however the trial ended. */
  teardown?: ServiceRequest2;
  /** Names the services, such as a database's API, that a scenario's `setup`, `state` and `teardown` use. */
  services?: Record<string, ServicesKeys>;
  /** Only scenarios with one of these tags may run against this agent. Selecting any other is an error. */
  only_tags?: readonly string[] | string;
  /** Named versions of the agent, each of which overrides some settings. */
  versions?: Record<string, Record<string, unknown>>;
  /** Settings that override the agent's own in scenarios with `channel: voice`. */
  voice?: Record<string, unknown>;
  /**
   * Default values for any scenario key. A scenario's own keys override them, except that `assertions` and `tags`
   * are added together.
   */
  defaults?: Defaults;
}

interface OpenaiAgent extends AgentKeys {
  /** The agent is a prompt and tools on an OpenAI-compatible model API. */
  type: "openai";
  /** The model's id, as its API knows it. */
  model: string;
  /** The URL of an OpenAI-compatible API. The default is `OPENAI_BASE_URL`, or else OpenAI's own. */
  base_url?: string;
  /** The API key. The default is `OPENAI_API_KEY`. A local server may need none. */
  api_key?: string;
  /**
   * Whether to use Chat Completions or the Responses API. The default is `responses` on OpenAI's host, and `chat`
   * elsewhere.
   */
  api?: "chat" | "responses";
  /** Asks the model to stream its answers. */
  stream?: boolean;
  /** Extra fields that are copied into every request's body, such as `temperature`. */
  options?: Record<string, unknown>;
  /** Sets the system prompt. `{{name}}` in it is replaced by a scenario's variable. */
  prompt?: string;
  /** Reads the system prompt from this file. */
  prompt_file?: string;
  /** Lists the agent's tool definitions, in OpenAI's, MCP's or another known form. */
  tools?: readonly unknown[];
  /** Reads the agent's tool definitions from this JSON or YAML file. */
  tools_file?: string;
}

interface HttpAgent extends AgentKeys {
  /** The agent is an HTTP endpoint that takes JSON, and responds with JSON, text or server-sent events. */
  type: "http";
  /** Each turn is posted to this URL. Its path and query may contain `{{name}}`. */
  url: string;
  /** Replaces the default request body with this template, such as `{ text: "{{message}}" }`. */
  request?: unknown;
  /** Says where each field is in the agent's response. Each value is a JSONPath or a selector. */
  response?: {
    /** Finds the agent's text. Several matches become several messages. */
    reply?: string | ReplyKeys;
    /** Finds the reply's buttons, as labels or as objects with a `label`. */
    buttons?: string | Selector;
    /** Finds the reply's cards, as objects with a `title`. */
    cards?: string | Selector;
    /** Finds the sources that the reply cites. */
    sources?: string | Selector;
    /** Finds the tool calls that the agent made. */
    tool_calls?:
      | string
      | {
          /** This JSONPath finds the value. The default is the whole body or event. */
          path?: string;
          /** Only server-sent events with this name are read. */
          event?: string;
          /** Only a body or event that matches this pattern is read, such as `{ type: delta }`. */
          when?: Record<string, unknown>;
          /** Finds, within each item, the id that pairs a tool call with its result. */
          id?: string;
          /** Finds, within each item, the tool call's result. */
          result?: string;
          /** Finds, within each item, the error of a tool call that failed. */
          error?: string;
          /** Finds, within each item, the tool's name. */
          name?: string;
          /** Finds, within each item, the tool call's arguments. */
          arguments?: string;
        };
    /** Finds tool results that arrive separately from their calls. */
    tool_results?:
      | string
      | {
          /** This JSONPath finds the value. The default is the whole body or event. */
          path?: string;
          /** Only server-sent events with this name are read. */
          event?: string;
          /** Only a body or event that matches this pattern is read, such as `{ type: delta }`. */
          when?: Record<string, unknown>;
          /** Finds, within each item, the id that pairs a tool call with its result. */
          id?: string;
          /** Finds, within each item, the tool call's result. */
          result?: string;
          /** Finds, within each item, the error of a tool call that failed. */
          error?: string;
        };
    /** Finds the variables that the agent has collected, as a map. */
    variables?: string | Selector;
    /** Finds the agent's structured output. */
    output?: string | ReplyKeys;
    /** Finds the conversation's outcome so far, such as `booked`. */
    outcome?: string | Selector;
    /** Finds the target that the caller is handed to, or `true` if it has no name. */
    handoff?: string | Selector;
    /** Finds guardrail results, as objects with `name` and `passed`. */
    guardrails?: string | Selector;
    /** Finds the scores from the agent's own evaluators, as a map. */
    scores?: string | Selector;
    /** Finds the value that is true when the agent ends the conversation. */
    end?: string | Selector;
    /** Finds token usage, as an object with `input_tokens` and `output_tokens`. Several are added up. */
    usage?: string | Selector;
    /**
     * Captures values for later requests. One JSONPath sets `{{session}}`, and a map of names to JSONPaths sets each
     * `{{session.name}}`.
     */
    session?: string | ReplyKeys | Record<string, string>;
    /**
     * Identifies the event that ends a stream, by its name, its exact data, a JSONPath that is true for it, or a
     * selector.
     */
    done?: string | Selector;
  };
  /** Set this if the agent keeps nothing between turns, so that a turn is safe to send again. */
  stateless?: boolean;
  /** Lists the agent's tool definitions, in OpenAI's, MCP's or another known form. */
  tools?: readonly unknown[];
  /** Reads the agent's tool definitions from this JSON or YAML file. */
  tools_file?: string;
  /** Lists what the agent always reports, so that a reply without it proves that it did not happen. */
  reports?: readonly ("tool_calls" | "handoff" | "usage" | "sources")[];
  /** Names the model that the agent uses, so that `prices` gives its tokens a cost. */
  model?: string;
  /** Starts the agent with its model calls going through Tableread, which sees and mocks its tool calls. */
  gateway?: boolean;
  /** With `gateway`: further environment variables that hold a model's base URL, such as `LLM_BASE_URL`. */
  gateway_env?: readonly string[] | string;
  /** With `gateway`: the tools that really run when they have no mock, as names, globs or `"*"`. */
  real_tools?: readonly string[] | string;
  /** Reads the agent's tool calls, handoffs and tokens from its OpenTelemetry spans. */
  traces?: boolean;
  /**
   * With `traces`: the loopback port that receives them. The default is 4318, or any free port with
   * `start.command`.
   */
  traces_port?: number;
  /** With `traces`: the longest wait for a turn's spans, from the end of its answer. The default is 10. */
  traces_wait_seconds?: number;
}

interface ModuleAgent extends AgentKeys {
  /** The agent is a function in a JavaScript or TypeScript file. It needs no server. */
  type: "module";
  /** The file, by a path from the config's folder. Its default export answers each turn, or the export after a `#`. */
  module: string;
  /** These variables are added to the module's environment. */
  env?: Record<string, string>;
  /** How many of its trials are played at once. Each conversation has a process to itself while it lasts. */
  max_processes?: number;
  /** Lists the agent's tool definitions, in OpenAI's, MCP's or another known form. */
  tools?: readonly unknown[];
  /** Reads the agent's tool definitions from this JSON or YAML file. */
  tools_file?: string;
  /** Lists what the agent always reports, so that a reply without it proves that it did not happen. */
  reports?: readonly ("tool_calls" | "handoff" | "usage" | "sources")[];
  /** Names the model that the agent uses, so that `prices` gives its tokens a cost. */
  model?: string;
  /** Starts the agent with its model calls going through Tableread, which sees and mocks its tool calls. */
  gateway?: boolean;
  /** With `gateway`: further environment variables that hold a model's base URL, such as `LLM_BASE_URL`. */
  gateway_env?: readonly string[] | string;
  /** With `gateway`: the tools that really run when they have no mock, as names, globs or `"*"`. */
  real_tools?: readonly string[] | string;
  /** Reads the agent's tool calls, handoffs and tokens from its OpenTelemetry spans. */
  traces?: boolean;
  /**
   * With `traces`: the loopback port that receives them. The default is 4318, or any free port with
   * `start.command`.
   */
  traces_port?: number;
  /** With `traces`: the longest wait for a turn's spans, from the end of its answer. The default is 10. */
  traces_wait_seconds?: number;
}

interface AiSdkAgent extends AgentKeys {
  /** The agent is a route that the Vercel AI SDK's `useChat` talks to. */
  type: "ai-sdk";
  /** The route's URL, such as `http://localhost:3000/api/chat`. */
  url: string;
  /** These fields are merged into the body of each turn's request. Their strings may contain `{{name}}`. */
  request?: Record<string, unknown>;
  /** Lists the agent's tool definitions, in OpenAI's, MCP's or another known form. */
  tools?: readonly unknown[];
  /** Reads the agent's tool definitions from this JSON or YAML file. */
  tools_file?: string;
  /** Lists what the agent always reports, so that a reply without it proves that it did not happen. */
  reports?: readonly ("tool_calls" | "handoff" | "usage" | "sources")[];
  /** Names the model that the agent uses, so that `prices` gives its tokens a cost. */
  model?: string;
  /** Starts the agent with its model calls going through Tableread, which sees and mocks its tool calls. */
  gateway?: boolean;
  /** With `gateway`: further environment variables that hold a model's base URL, such as `LLM_BASE_URL`. */
  gateway_env?: readonly string[] | string;
  /** With `gateway`: the tools that really run when they have no mock, as names, globs or `"*"`. */
  real_tools?: readonly string[] | string;
  /** Reads the agent's tool calls, handoffs and tokens from its OpenTelemetry spans. */
  traces?: boolean;
  /**
   * With `traces`: the loopback port that receives them. The default is 4318, or any free port with
   * `start.command`.
   */
  traces_port?: number;
  /** With `traces`: the longest wait for a turn's spans, from the end of its answer. The default is 10. */
  traces_wait_seconds?: number;
}

interface LanggraphAgent extends AgentKeys {
  /** The agent is a graph on a LangGraph server. */
  type: "langgraph";
  /** The server's base URL, such as `http://localhost:2024`. */
  url: string;
  /** The graph's name in `langgraph.json`, or an assistant's id. */
  agent?: string;
  /** These fields are merged into the body of each turn's request. Their strings may contain `{{name}}`. */
  request?: Record<string, unknown>;
  /** Lists the agent's tool definitions, in OpenAI's, MCP's or another known form. */
  tools?: readonly unknown[];
  /** Reads the agent's tool definitions from this JSON or YAML file. */
  tools_file?: string;
  /** Lists what the agent always reports, so that a reply without it proves that it did not happen. */
  reports?: readonly ("tool_calls" | "handoff" | "usage" | "sources")[];
  /** Names the model that the agent uses, so that `prices` gives its tokens a cost. */
  model?: string;
  /** Starts the agent with its model calls going through Tableread, which sees and mocks its tool calls. */
  gateway?: boolean;
  /** With `gateway`: further environment variables that hold a model's base URL, such as `LLM_BASE_URL`. */
  gateway_env?: readonly string[] | string;
  /** With `gateway`: the tools that really run when they have no mock, as names, globs or `"*"`. */
  real_tools?: readonly string[] | string;
  /** Reads the agent's tool calls, handoffs and tokens from its OpenTelemetry spans. */
  traces?: boolean;
  /**
   * With `traces`: the loopback port that receives them. The default is 4318, or any free port with
   * `start.command`.
   */
  traces_port?: number;
  /** With `traces`: the longest wait for a turn's spans, from the end of its answer. The default is 10. */
  traces_wait_seconds?: number;
}

interface AdkAgent extends AgentKeys {
  /** The agent is an app on the `api_server` of Google's Agent Development Kit. */
  type: "adk";
  /** The server's base URL, such as `http://localhost:8000`. */
  url: string;
  /** The app's name, which is its folder's. The default is the server's only app. */
  agent?: string;
  /** These fields are merged into the body of each turn's request. Their strings may contain `{{name}}`. */
  request?: Record<string, unknown>;
  /** Lists the agent's tool definitions, in OpenAI's, MCP's or another known form. */
  tools?: readonly unknown[];
  /** Reads the agent's tool definitions from this JSON or YAML file. */
  tools_file?: string;
  /** Lists what the agent always reports, so that a reply without it proves that it did not happen. */
  reports?: readonly ("tool_calls" | "handoff" | "usage" | "sources")[];
  /** Names the model that the agent uses, so that `prices` gives its tokens a cost. */
  model?: string;
  /** Starts the agent with its model calls going through Tableread, which sees and mocks its tool calls. */
  gateway?: boolean;
  /** With `gateway`: further environment variables that hold a model's base URL, such as `LLM_BASE_URL`. */
  gateway_env?: readonly string[] | string;
  /** With `gateway`: the tools that really run when they have no mock, as names, globs or `"*"`. */
  real_tools?: readonly string[] | string;
  /** Reads the agent's tool calls, handoffs and tokens from its OpenTelemetry spans. */
  traces?: boolean;
  /**
   * With `traces`: the loopback port that receives them. The default is 4318, or any free port with
   * `start.command`.
   */
  traces_port?: number;
  /** With `traces`: the longest wait for a turn's spans, from the end of its answer. The default is 10. */
  traces_wait_seconds?: number;
}

interface MastraAgent extends AgentKeys {
  /** The agent is on a Mastra server. */
  type: "mastra";
  /** The server's base URL, such as `http://localhost:4111`. It may end in `/api`. */
  url: string;
  /** The agent's id. The default is the server's only agent. */
  agent?: string;
  /** These fields are merged into the body of each turn's request. Their strings may contain `{{name}}`. */
  request?: Record<string, unknown>;
  /** Lists the agent's tool definitions, in OpenAI's, MCP's or another known form. */
  tools?: readonly unknown[];
  /** Reads the agent's tool definitions from this JSON or YAML file. */
  tools_file?: string;
  /** Lists what the agent always reports, so that a reply without it proves that it did not happen. */
  reports?: readonly ("tool_calls" | "handoff" | "usage" | "sources")[];
  /** Names the model that the agent uses, so that `prices` gives its tokens a cost. */
  model?: string;
  /** Starts the agent with its model calls going through Tableread, which sees and mocks its tool calls. */
  gateway?: boolean;
  /** With `gateway`: further environment variables that hold a model's base URL, such as `LLM_BASE_URL`. */
  gateway_env?: readonly string[] | string;
  /** With `gateway`: the tools that really run when they have no mock, as names, globs or `"*"`. */
  real_tools?: readonly string[] | string;
  /** Reads the agent's tool calls, handoffs and tokens from its OpenTelemetry spans. */
  traces?: boolean;
  /**
   * With `traces`: the loopback port that receives them. The default is 4318, or any free port with
   * `start.command`.
   */
  traces_port?: number;
  /** With `traces`: the longest wait for a turn's spans, from the end of its answer. The default is 10. */
  traces_wait_seconds?: number;
}

interface AgUiAgent extends AgentKeys {
  /** The agent speaks the AG-UI protocol. */
  type: "ag-ui";
  /** Each AG-UI run is posted to this URL. Its path and query may contain `{{name}}`. */
  url: string;
  /** Lists the agent's tool definitions, in OpenAI's, MCP's or another known form. */
  tools?: readonly unknown[];
  /** Reads the agent's tool definitions from this JSON or YAML file. */
  tools_file?: string;
  /** Lists what the agent always reports, so that a reply without it proves that it did not happen. */
  reports?: readonly ("tool_calls" | "handoff" | "usage" | "sources")[];
  /** Names the model that the agent uses, so that `prices` gives its tokens a cost. */
  model?: string;
  /** Starts the agent with its model calls going through Tableread, which sees and mocks its tool calls. */
  gateway?: boolean;
  /** With `gateway`: further environment variables that hold a model's base URL, such as `LLM_BASE_URL`. */
  gateway_env?: readonly string[] | string;
  /** With `gateway`: the tools that really run when they have no mock, as names, globs or `"*"`. */
  real_tools?: readonly string[] | string;
  /** Reads the agent's tool calls, handoffs and tokens from its OpenTelemetry spans. */
  traces?: boolean;
  /**
   * With `traces`: the loopback port that receives them. The default is 4318, or any free port with
   * `start.command`.
   */
  traces_port?: number;
  /** With `traces`: the longest wait for a turn's spans, from the end of its answer. The default is 10. */
  traces_wait_seconds?: number;
}

interface A2aAgent extends AgentKeys {
  /** The agent speaks the Agent2Agent (A2A) protocol, version 1.0 or 0.3. */
  type: "a2a";
  /** This may be the agent's base URL, the URL of its agent card, or its A2A endpoint. */
  url: string;
  /** Lists the agent's tool definitions, in OpenAI's, MCP's or another known form. */
  tools?: readonly unknown[];
  /** Reads the agent's tool definitions from this JSON or YAML file. */
  tools_file?: string;
  /** Lists what the agent always reports, so that a reply without it proves that it did not happen. */
  reports?: readonly ("tool_calls" | "handoff" | "usage" | "sources")[];
  /** Names the model that the agent uses, so that `prices` gives its tokens a cost. */
  model?: string;
  /** Starts the agent with its model calls going through Tableread, which sees and mocks its tool calls. */
  gateway?: boolean;
  /** With `gateway`: further environment variables that hold a model's base URL, such as `LLM_BASE_URL`. */
  gateway_env?: readonly string[] | string;
  /** With `gateway`: the tools that really run when they have no mock, as names, globs or `"*"`. */
  real_tools?: readonly string[] | string;
  /** Reads the agent's tool calls, handoffs and tokens from its OpenTelemetry spans. */
  traces?: boolean;
  /**
   * With `traces`: the loopback port that receives them. The default is 4318, or any free port with
   * `start.command`.
   */
  traces_port?: number;
  /** With `traces`: the longest wait for a turn's spans, from the end of its answer. The default is 10. */
  traces_wait_seconds?: number;
}

interface ConversationRelayAgent extends AgentKeys {
  /** The agent answers phone calls as text, over Twilio's ConversationRelay WebSocket. */
  type: "conversation-relay";
  /** Tableread opens this WebSocket URL, as Twilio would for a call. Give this or `webhook`. */
  url?: string;
  /** Tableread posts the incoming call to this URL, as Twilio would, and follows the TwiML in the answer. */
  webhook?: string;
  /**
   * With `webhook`: the origin by which Twilio knows the agent. Requests are signed for it, but sent to the
   * webhook's.
   */
  public_url?: string;
  /** With `webhook`: the socket is opened on this origin, whatever host the TwiML names. */
  socket_origin?: string;
  /** Tableread signs its requests and handshakes with this Twilio auth token. */
  auth_token?: string;
  /** The call belongs to this Twilio account. The default is a made-up one. */
  account_sid?: string;
  /** The agent is called on this number. The default is +12025550199. */
  phone_number?: string;
  /** These are added to the call's custom parameters. `{{name}}` is replaced by a scenario's variable. */
  parameters?: Record<string, string>;
  /** A run keeps at most this many calls to the agent open at once. */
  max_calls?: number;
  /** Lists the agent's tool definitions, in OpenAI's, MCP's or another known form. */
  tools?: readonly unknown[];
  /** Reads the agent's tool definitions from this JSON or YAML file. */
  tools_file?: string;
  /** Lists what the agent always reports, so that a reply without it proves that it did not happen. */
  reports?: readonly ("tool_calls" | "handoff" | "usage" | "sources")[];
  /** Names the model that the agent uses, so that `prices` gives its tokens a cost. */
  model?: string;
  /** Starts the agent with its model calls going through Tableread, which sees and mocks its tool calls. */
  gateway?: boolean;
  /** With `gateway`: further environment variables that hold a model's base URL, such as `LLM_BASE_URL`. */
  gateway_env?: readonly string[] | string;
  /** With `gateway`: the tools that really run when they have no mock, as names, globs or `"*"`. */
  real_tools?: readonly string[] | string;
  /** Reads the agent's tool calls, handoffs and tokens from its OpenTelemetry spans. */
  traces?: boolean;
  /**
   * With `traces`: the loopback port that receives them. The default is 4318, or any free port with
   * `start.command`.
   */
  traces_port?: number;
  /** With `traces`: the longest wait for a turn's spans, from the end of its answer. The default is 10. */
  traces_wait_seconds?: number;
  /** With `url`: the TwiML's `welcomeGreeting`, which Twilio speaks for the agent when the call starts. */
  welcome_greeting?: string;
  /** With `url`: the TwiML's `language`. It is sent with every `prompt` message. */
  language?: string;
  /** The agent's turn ends when it has sent nothing for this many milliseconds after a complete message. */
  end_of_turn_ms?: number;
  /** This JSONPath finds the handoff's target in the agent's `handoffData`. */
  handoff_path?: string;
}

interface MediaStreamAgent extends AgentKeys {
  /** The agent answers phone calls as audio, over a Twilio Media Stream. */
  type: "media-stream";
  /** Tableread opens this WebSocket URL, as Twilio would for a call. Give this or `webhook`. */
  url?: string;
  /** Tableread posts the incoming call to this URL, as Twilio would, and follows the TwiML in the answer. */
  webhook?: string;
  /**
   * With `webhook`: the origin by which Twilio knows the agent. Requests are signed for it, but sent to the
   * webhook's.
   */
  public_url?: string;
  /** With `webhook`: the socket is opened on this origin, whatever host the TwiML names. */
  socket_origin?: string;
  /** Tableread signs its requests and handshakes with this Twilio auth token. */
  auth_token?: string;
  /** The call belongs to this Twilio account. The default is a made-up one. */
  account_sid?: string;
  /** The agent is called on this number. The default is +12025550199. */
  phone_number?: string;
  /** These are added to the call's custom parameters. `{{name}}` is replaced by a scenario's variable. */
  parameters?: Record<string, string>;
  /** A run keeps at most this many calls to the agent open at once. */
  max_calls?: number;
  /** Lists the agent's tool definitions, in OpenAI's, MCP's or another known form. */
  tools?: readonly unknown[];
  /** Reads the agent's tool definitions from this JSON or YAML file. */
  tools_file?: string;
  /** Lists what the agent always reports, so that a reply without it proves that it did not happen. */
  reports?: readonly ("tool_calls" | "handoff" | "usage" | "sources")[];
  /** Names the model that the agent uses, so that `prices` gives its tokens a cost. */
  model?: string;
  /** Starts the agent with its model calls going through Tableread, which sees and mocks its tool calls. */
  gateway?: boolean;
  /** With `gateway`: further environment variables that hold a model's base URL, such as `LLM_BASE_URL`. */
  gateway_env?: readonly string[] | string;
  /** With `gateway`: the tools that really run when they have no mock, as names, globs or `"*"`. */
  real_tools?: readonly string[] | string;
  /** Reads the agent's tool calls, handoffs and tokens from its OpenTelemetry spans. */
  traces?: boolean;
  /**
   * With `traces`: the loopback port that receives them. The default is 4318, or any free port with
   * `start.command`.
   */
  traces_port?: number;
  /** With `traces`: the longest wait for a turn's spans, from the end of its answer. The default is 10. */
  traces_wait_seconds?: number;
  /** A silence of this many milliseconds ends the agent's turn. */
  pause_ms?: number;
  /** A caller who speaks first waits this many milliseconds for a greeting, so as not to talk over it. */
  greeting_wait_ms?: number;
  /** Audio up to this RMS level, from 0 to 1, counts as silence. */
  silence_level?: number;
}

interface SipAgent {
  /** The agent answers real calls at a SIP address, or at a telephone number. */
  type: "sip";
  /**
   * The address to call, such as `sip:agent@example.com`. Add `;transport=tcp` or `;transport=tls`, or else it uses
   * UDP.
   */
  url: string;
  /** The login for a server that asks for one. */
  username?: string | number;
  /** The password that goes with `username`. */
  password?: string;
  /** Sends the call through this server, such as `sip:edge.example.com:5060`. */
  proxy?: string;
  /** The number that a call comes from, if its persona has no `caller_id`. */
  caller_id?: string;
  /** Encrypts the audio. The default is `true` over TLS, and `false` otherwise. */
  srtp?: boolean;
  /** Starts the conversation as soon as there is audio, for a line that speaks before it answers. */
  early_media?: boolean;
  /** Gives up on a call that is not answered within this many seconds. */
  ring_timeout_seconds?: number;
  /** Starts at most this many calls in a second, since trunks refuse more. */
  calls_per_second?: number;
  /** A run keeps at most this many calls to the agent open at once. */
  max_calls?: number;
  /** A silence of this many milliseconds ends the agent's turn. */
  pause_ms?: number;
  /** A caller who speaks first waits this many milliseconds for a greeting, so as not to talk over it. */
  greeting_wait_ms?: number;
  /** Audio up to this RMS level, from 0 to 1, counts as silence. */
  silence_level?: number;
  /** How many seconds one turn may take. */
  timeout_seconds?: number;
  /** These headers are added to the INVITE. `{{name}}` is replaced by a scenario's variable. */
  headers?: Record<string, string>;
  /**
   * Set it to `true` if a deployed Worker cannot reach this URL. Requests then go through the client's relay, as
   * they always do for loopback.
   */
  private?: boolean;
  /** Lists the names of the input variables that the agent takes. */
  variables?: readonly string[];
  /** Says, by tool name, what a successful call means: an outcome, variables, a handoff or the end. */
  signals?: Record<string, SignalsKeys>;
  /** Starts the agent from the checkout, and stops it afterwards. */
  start?: StartKeys;
  /** An agent on another machine reaches the embedded host's mocks at this URL, which must forward to `tools_port`. */
  tools_base_url?: string;
  /** The embedded host serves the mocks on this loopback port. The default is any free port. */
  tools_port?: number;
  /** This request is sent before each trial, to seed data, log in or open a thread. */
  setup?: ServiceRequest2;
  /** This request is sent after each trial, however the trial ended. */
  teardown?: ServiceRequest2;
  /** Names the services, such as a database's API, that a scenario's `setup`, `state` and `teardown` use. */
  services?: Record<string, ServicesKeys>;
  /** Only scenarios with one of these tags may run against this agent. Selecting any other is an error. */
  only_tags?: readonly string[] | string;
  /** Lists the agent's tool definitions, in OpenAI's, MCP's or another known form. */
  tools?: readonly unknown[];
  /** Reads the agent's tool definitions from this JSON or YAML file. */
  tools_file?: string;
  /** Lists what the agent always reports, so that a reply without it proves that it did not happen. */
  reports?: readonly ("tool_calls" | "handoff" | "usage" | "sources")[];
  /** Names the model that the agent uses, so that `prices` gives its tokens a cost. */
  model?: string;
  /** Starts the agent with its model calls going through Tableread, which sees and mocks its tool calls. */
  gateway?: boolean;
  /** With `gateway`: further environment variables that hold a model's base URL, such as `LLM_BASE_URL`. */
  gateway_env?: readonly string[] | string;
  /** With `gateway`: the tools that really run when they have no mock, as names, globs or `"*"`. */
  real_tools?: readonly string[] | string;
  /** Reads the agent's tool calls, handoffs and tokens from its OpenTelemetry spans. */
  traces?: boolean;
  /**
   * With `traces`: the loopback port that receives them. The default is 4318, or any free port with
   * `start.command`.
   */
  traces_port?: number;
  /** With `traces`: the longest wait for a turn's spans, from the end of its answer. The default is 10. */
  traces_wait_seconds?: number;
  /** Named versions of the agent, each of which overrides some settings. */
  versions?: Record<string, Record<string, unknown>>;
  /** Settings that override the agent's own in scenarios with `channel: voice`. */
  voice?: Record<string, unknown>;
  /**
   * Default values for any scenario key. A scenario's own keys override them, except that `assertions` and `tags`
   * are added together.
   */
  defaults?: Defaults;
}

interface LivekitAgent {
  /** The agent is built on LiveKit Agents. It runs in console mode, with no server. */
  type: "livekit";
  /** How many seconds one turn may take. */
  timeout_seconds?: number;
  /** HTTP headers that are sent with every request. */
  headers?: Record<string, string>;
  /**
   * Set it to `true` if a deployed Worker cannot reach this URL. Requests then go through the client's relay, as
   * they always do for loopback.
   */
  private?: boolean;
  /** Parameters that are added to every request's URL. */
  query?: Record<string, string>;
  /** Lists the names of the input variables that the agent takes. */
  variables?: readonly string[];
  /** Says, by tool name, what a successful call means: an outcome, variables, a handoff or the end. */
  signals?: Record<string, SignalsKeys>;
  /** Starts the agent from the checkout, and stops it afterwards. */
  start?: {
    /** The shell command that runs the agent. Tableread adds `console --connect-addr HOST:PORT` to it. */
    command: string;
    /** The folder that the command runs in, relative to the config's folder. */
    cwd?: string;
    /** These variables are added to the command's environment. */
    env?: Record<string, string>;
    /** Tableread waits this many seconds for a process to start its session. */
    timeout_seconds?: number;
  };
  /** An agent on another machine reaches the embedded host's mocks at this URL, which must forward to `tools_port`. */
  tools_base_url?: string;
  /** The embedded host serves the mocks on this loopback port. The default is any free port. */
  tools_port?: number;
  /** This request is sent before each trial, to seed data, log in or open a thread. */
  setup?: ServiceRequest2;
  /** This request is sent after each trial, however the trial ended. */
  teardown?: ServiceRequest2;
  /** Names the services, such as a database's API, that a scenario's `setup`, `state` and `teardown` use. */
  services?: Record<string, ServicesKeys>;
  /** Only scenarios with one of these tags may run against this agent. Selecting any other is an error. */
  only_tags?: readonly string[] | string;
  /** Lists the agent's tool definitions, in OpenAI's, MCP's or another known form. */
  tools?: readonly unknown[];
  /** Reads the agent's tool definitions from this JSON or YAML file. */
  tools_file?: string;
  /** Lists what the agent always reports, so that a reply without it proves that it did not happen. */
  reports?: readonly ("tool_calls" | "handoff" | "usage" | "sources")[];
  /** Names the model that the agent uses, so that `prices` gives its tokens a cost. */
  model?: string;
  /** Starts the agent with its model calls going through Tableread, which sees and mocks its tool calls. */
  gateway?: boolean;
  /** With `gateway`: further environment variables that hold a model's base URL, such as `LLM_BASE_URL`. */
  gateway_env?: readonly string[] | string;
  /** With `gateway`: the tools that really run when they have no mock, as names, globs or `"*"`. */
  real_tools?: readonly string[] | string;
  /** Reads the agent's tool calls, handoffs and tokens from its OpenTelemetry spans. */
  traces?: boolean;
  /**
   * With `traces`: the loopback port that receives them. The default is 4318, or any free port with
   * `start.command`.
   */
  traces_port?: number;
  /** With `traces`: the longest wait for a turn's spans, from the end of its answer. The default is 10. */
  traces_wait_seconds?: number;
  /** If true, the caller speaks and listens. Otherwise the conversation is in text. */
  audio?: boolean;
  /** How many of its trials are played at once. Each conversation has a process of its own. */
  max_processes?: number;
  /** A caller who speaks first waits this many milliseconds for a greeting, so as not to talk over it. */
  greeting_wait_ms?: number;
  /** In text, the agent's turn ends when it has been idle for this many milliseconds. */
  end_of_turn_ms?: number;
  /** With `audio`, a silence of this many milliseconds ends the agent's turn, unless the agent is still thinking. */
  pause_ms?: number;
  /** With `audio`, sound up to this RMS level, from 0 to 1, counts as silence. */
  silence_level?: number;
  /** Named versions of the agent, each of which overrides some settings. */
  versions?: Record<string, Record<string, unknown>>;
  /** Settings that override the agent's own in scenarios with `channel: voice`. */
  voice?: Record<string, unknown>;
  /**
   * Default values for any scenario key. A scenario's own keys override them, except that `assertions` and `tags`
   * are added together.
   */
  defaults?: Defaults;
}

interface Models {
  /** The model that plays the caller. */
  simulator?: Model;
  /** The model that grades rubrics, references and ideal outcomes. */
  judge?: {
    /** The model's id, as its API knows it. */
    model: string;
    /** The URL of an OpenAI-compatible API. The default is `OPENAI_BASE_URL`, or else OpenAI's own. */
    base_url?: string;
    /** The API key. The default is `OPENAI_API_KEY`. A local server may need none. */
    api_key?: string;
    /**
     * Whether to use Chat Completions or the Responses API. The default is `responses` on OpenAI's host, and `chat`
     * elsewhere.
     */
    api?: "chat" | "responses";
    /** Asks the model to stream its answers. */
    stream?: boolean;
    /** Extra fields that are copied into every request's body, such as `temperature`. */
    options?: Record<string, unknown>;
    /** How many seconds one turn may take. */
    timeout_seconds?: number;
    /** HTTP headers that are sent with every request. */
    headers?: Record<string, string>;
    /**
     * Set it to `true` if a deployed Worker cannot reach this URL. Requests then go through the client's relay, as
     * they always do for loopback.
     */
    private?: boolean;
    /** Parameters that are added to every request's URL. */
    query?: Record<string, string>;
    /**
     * Only for the judge: how many of a criterion's corrected examples in the labels file it is shown. The default is
     * none.
     */
    examples?: number;
  };
  /** The text-to-speech model that gives the caller a voice in calls with audio. */
  speech?: {
    /** The model's id, as its API knows it. */
    model: string;
    /** The URL of an OpenAI-compatible API. The default is `OPENAI_BASE_URL`, or else OpenAI's own. */
    base_url?: string;
    /** The API key. The default is `OPENAI_API_KEY`. A local server may need none. */
    api_key?: string;
    /** Extra fields that are copied into every request's body, such as `temperature`. */
    options?: Record<string, unknown>;
    /** How many seconds one request may take. */
    timeout_seconds?: number;
    /** HTTP headers that are sent with every request. */
    headers?: Record<string, string>;
    /**
     * Set it to `true` if a deployed Worker cannot reach this URL. Requests then go through the client's relay, as
     * they always do for loopback.
     */
    private?: boolean;
    /** Parameters that are added to every request's URL. */
    query?: Record<string, string>;
    /** The caller's voice, as the API names it. By default `alloy`. */
    voice?: string;
  };
  /** The speech-to-text model that transcribes the agent in calls with audio. */
  transcription?: {
    /** The model's id, as its API knows it. */
    model: string;
    /** The URL of an OpenAI-compatible API. The default is `OPENAI_BASE_URL`, or else OpenAI's own. */
    base_url?: string;
    /** The API key. The default is `OPENAI_API_KEY`. A local server may need none. */
    api_key?: string;
    /** Extra fields that are copied into every request's body, such as `temperature`. */
    options?: Record<string, unknown>;
    /** How many seconds one request may take. */
    timeout_seconds?: number;
    /** HTTP headers that are sent with every request. */
    headers?: Record<string, string>;
    /**
     * Set it to `true` if a deployed Worker cannot reach this URL. Requests then go through the client's relay, as
     * they always do for loopback.
     */
    private?: boolean;
    /** Parameters that are added to every request's URL. */
    query?: Record<string, string>;
  };
}

interface Model {
  /** The model's id, as its API knows it. */
  model: string;
  /** The URL of an OpenAI-compatible API. The default is `OPENAI_BASE_URL`, or else OpenAI's own. */
  base_url?: string;
  /** The API key. The default is `OPENAI_API_KEY`. A local server may need none. */
  api_key?: string;
  /**
   * Whether to use Chat Completions or the Responses API. The default is `responses` on OpenAI's host, and `chat`
   * elsewhere.
   */
  api?: "chat" | "responses";
  /** Asks the model to stream its answers. */
  stream?: boolean;
  /** Extra fields that are copied into every request's body, such as `temperature`. */
  options?: Record<string, unknown>;
  /** How many seconds one turn may take. */
  timeout_seconds?: number;
  /** HTTP headers that are sent with every request. */
  headers?: Record<string, string>;
  /**
   * Set it to `true` if a deployed Worker cannot reach this URL. Requests then go through the client's relay, as
   * they always do for loopback.
   */
  private?: boolean;
  /** Parameters that are added to every request's URL. */
  query?: Record<string, string>;
}

type Prices = Record<
  string,
  {
    /** The price of a million input tokens, in USD. */
    input: number;
    /** The price of a million output tokens, in USD. */
    output: number;
  }
>;

interface ServiceRequest {
  /**
   * A whole URL, or a path on the `service` or else on the agent's own host. Its path and query may contain
   * `{{name}}`.
   */
  url: string;
  /** The request's HTTP method. The default is POST. */
  method?: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** These headers are sent with this request. */
  headers?: Record<string, string>;
  /** The request's body. Its strings may contain `{{name}}`. */
  request?: unknown;
  /** Maps names to JSONPaths in the response. Later requests read each value as `{{session.name}}`. */
  response?: Record<string, string>;
  /** The name of one of the agent's `services`. `url` is then added to its URL. */
  service?: string;
}

interface DatasetKeys {
  /** The dataset's file. */
  file: string;
  /** The columns whose cells stay text even if they look like numbers, such as order numbers. */
  text_columns?: readonly string[];
}

interface PhrasePattern {
  /** An RE2 expression. It is case-sensitive unless it starts with `(?i)`. */
  $matches?: string;
  /** This number, however it is formatted. */
  $number?: number;
}

interface CallPattern {
  /** The tool, or "*" for any. */
  name: string;
  /** Arguments that the call must have. It may have more. */
  with?: Record<string, unknown>;
  /** What the call must have returned. */
  result?: unknown;
  /** How many such calls, as a number or an operator. By default, at least one. */
  times?: number | Record<string, unknown>;
  /** Count only calls that succeeded or, if false, only those that failed. */
  succeeded?: boolean;
}

interface ToolCallsKeys {
  /** Each needs a call of its own. */
  calls: readonly (
    | string
    | {
        /** The tool, or "*" for any. */
        name: string;
        /** Arguments that the call must have. It may have more. */
        with?: Record<string, unknown>;
      }
  )[];
  /** Whether the calls must come as listed. By default, any. */
  order?: "any" | "in_order";
  /** Tools that may have no call beyond `calls`, or "*" for all. */
  only?: readonly string[] | string;
  /** Look only at calls that succeeded or, if false, only at those that failed. */
  succeeded?: boolean;
}

interface GuardrailKeys {
  /** The guardrail. */
  name?: string | Record<string, unknown>;
  /** False when the guardrail was tripped. */
  passed?: boolean | Record<string, unknown>;
  /** How sure it was. */
  confidence?: number | Record<string, unknown>;
  /** What it did. */
  action?: string | Record<string, unknown>;
  /** Why. */
  reason?: string | Record<string, unknown>;
}

interface StateKeys {
  /**
   * A whole URL, or a path on the `service` or else on the agent's own host. Its path and query may contain
   * `{{name}}`.
   */
  url: string;
  /** The name of one of the agent's `services`. `url` is then added to its URL. */
  service?: string;
  /** These headers are sent with this request. */
  headers?: Record<string, string>;
  /** The pattern that the answer's body must match. */
  matches?: unknown;
  /** The HTTP status that the answer must have: 2xx, 404 or 410. Without it, a 404 is an error. */
  status?: number;
}

interface Criterion {
  /** What the judge is asked about the conversation. */
  criterion: string;
  /** Asks the judge for a score from 0 to 1, which must reach this. */
  min_score?: number;
  /** Text files that the judge needs for this criterion, such as a policy, as paths from this file's folder. */
  context?: readonly string[] | string;
}

interface CheckKeys {
  /** The function, as a path from this file's folder and an export: `./checks.ts#total`. */
  run: string;
  /** The function's second argument. Its strings may contain `{{name}}`. */
  with?: unknown;
  /** How many seconds the function may take. The default is 30. */
  timeout_seconds?: number;
}

interface LiveKeys {
  /** The URL that receives each call as a POST, with the arguments as its body. Give either `url` or `mcp`. */
  url?: string;
  /** The URL of an MCP server that has a tool of the same name. Give either `url` or `mcp`. */
  mcp?: string;
  /** Set it to `true` if a deployed Worker cannot reach the service. Calls then go through the client's relay. */
  private?: boolean;
  /** HTTP headers that are sent with each call. */
  headers?: Record<string, string>;
  /** How many seconds a call may take. */
  timeout_seconds?: number;
}

interface NestedMock {
  /** The tool's result. A string reaches the agent as it is, any other value as JSON. */
  returns?: unknown;
  /** A file that holds the tool's result. A JSON or YAML file is read as data, and any other file as text. */
  returns_file?: string;
  /** The tool call fails with this message. */
  error?: string;
  /** The name of one of this tool's shared mocks in the config. With `auto`, one of them is chosen at each call. */
  use?: string;
  /** Forwards the call to a real service, and returns its answer. */
  live?: LiveKeys;
  /** A function of your own answers, named by a path from this file's folder: `./mocks.ts#refund`. */
  run?: string;
  /** With `run`: how many seconds the function may take. The default is 30. */
  timeout_seconds?: number;
  /** How many milliseconds to wait before answering. The wait counts as the agent's time. */
  delay_ms?: number;
  /** A list of mocks that answer one call each, in order. The last one answers all later calls. */
  sequence?: readonly NestedMock2[];
  /** A list of mocks with `when` or `after` conditions. The first one whose conditions hold answers the call. */
  cases?: readonly CasesKeys2[];
  /** Answers with the record of a file that matches the call's arguments. */
  lookup?: LookupKeys2;
}

interface CasesKeys {
  /** The mock applies only to a call whose arguments match this pattern. */
  when?: Record<string, unknown>;
  /** The mock applies only after a call of the named tool has succeeded. */
  after?: string;
  /** The tool's result. A string reaches the agent as it is, any other value as JSON. */
  returns?: unknown;
  /** A file that holds the tool's result. A JSON or YAML file is read as data, and any other file as text. */
  returns_file?: string;
  /** The tool call fails with this message. */
  error?: string;
  /** The name of one of this tool's shared mocks in the config. With `auto`, one of them is chosen at each call. */
  use?: string;
  /** Forwards the call to a real service, and returns its answer. */
  live?: LiveKeys;
  /** A function of your own answers, named by a path from this file's folder: `./mocks.ts#refund`. */
  run?: string;
  /** With `run`: how many seconds the function may take. The default is 30. */
  timeout_seconds?: number;
  /** How many milliseconds to wait before answering. The wait counts as the agent's time. */
  delay_ms?: number;
  /** A list of mocks that answer one call each, in order. The last one answers all later calls. */
  sequence?: readonly NestedMock2[];
  /** A list of mocks with `when` or `after` conditions. The first one whose conditions hold answers the call. */
  cases?: readonly CasesKeys2[];
  /** Answers with the record of a file that matches the call's arguments. */
  lookup?: LookupKeys2;
}

interface LookupKeys {
  /** A JSON or YAML file that holds the records, as a list or a map. */
  file: string;
  /** The names of the arguments to look up. A record matches when its fields of the same names have the same values. */
  by?: readonly string[] | string;
  /** The mock that answers when no record matches. */
  otherwise?: NestedMock;
}

interface SignalsKeys {
  /** Sets the conversation's outcome. A JSONPath such as `$.status` reads it from the tool call's arguments. */
  outcome?: string;
  /** Sets these variables. A JSONPath such as `$.date` reads a value from the tool call's arguments. */
  variables?: Record<string, unknown>;
  /** Records a handoff to this target. Use `true` for a handoff that has no named target. */
  handoff?: boolean | string;
  /** If true, the tool call ends the conversation at once. */
  end?: boolean;
}

interface StartKeys {
  /** The shell command that starts the agent. Without one, Tableread only waits for `ready`. */
  command?: string;
  /** Tableread polls this URL until the agent responds. A WebSocket URL is polled with a plain GET. */
  ready: string;
  /** The folder that the command runs in, relative to the config's folder. */
  cwd?: string;
  /** These variables are added to the command's environment. */
  env?: Record<string, string>;
  /** Tableread waits this many seconds for `ready` to respond. */
  timeout_seconds?: number;
}

interface ServiceRequest2 {
  /** The URL to request, once for each trial. Its path and query may contain `{{name}}`. */
  url: string;
  /** The request's HTTP method. The default is POST. */
  method?: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** These headers are sent with this request. */
  headers?: Record<string, string>;
  /** The request's body. Its strings may contain `{{name}}`. */
  request?: unknown;
  /** Maps names to JSONPaths in the response. Later requests read each value as `{{session.name}}`. */
  response?: Record<string, string>;
}

interface ServicesKeys {
  /** The service's base URL. A scenario's path is added to it. */
  url: string;
  /** How many seconds one request may take. */
  timeout_seconds?: number;
  /** HTTP headers that are sent with every request. */
  headers?: Record<string, string>;
  /**
   * Set it to `true` if a deployed Worker cannot reach this URL. Requests then go through the client's relay, as
   * they always do for loopback.
   */
  private?: boolean;
  /** Parameters that are added to every request's URL. */
  query?: Record<string, string>;
}

interface ReplyKeys {
  /** This JSONPath finds the value. The default is the whole body or event. */
  path?: string;
  /** Only server-sent events with this name are read. */
  event?: string;
  /** Only a body or event that matches this pattern is read, such as `{ type: delta }`. */
  when?: Record<string, unknown>;
  /** If true, a response without this value is not an error. */
  optional?: boolean;
}

interface Selector {
  /** This JSONPath finds the value. The default is the whole body or event. */
  path?: string;
  /** Only server-sent events with this name are read. */
  event?: string;
  /** Only a body or event that matches this pattern is read, such as `{ type: delta }`. */
  when?: Record<string, unknown>;
}

interface NestedMock2 {
  /** The tool's result. A string reaches the agent as it is, any other value as JSON. */
  returns?: unknown;
  /** A file that holds the tool's result. A JSON or YAML file is read as data, and any other file as text. */
  returns_file?: string;
  /** The tool call fails with this message. */
  error?: string;
  /** The name of one of this tool's shared mocks in the config. With `auto`, one of them is chosen at each call. */
  use?: string;
  /** Forwards the call to a real service, and returns its answer. */
  live?: LiveKeys;
  /** A function of your own answers, named by a path from this file's folder: `./mocks.ts#refund`. */
  run?: string;
  /** With `run`: how many seconds the function may take. The default is 30. */
  timeout_seconds?: number;
  /** How many milliseconds to wait before answering. The wait counts as the agent's time. */
  delay_ms?: number;
}

interface CasesKeys2 {
  /** The mock applies only to a call whose arguments match this pattern. */
  when?: Record<string, unknown>;
  /** The mock applies only after a call of the named tool has succeeded. */
  after?: string;
  /** The tool's result. A string reaches the agent as it is, any other value as JSON. */
  returns?: unknown;
  /** A file that holds the tool's result. A JSON or YAML file is read as data, and any other file as text. */
  returns_file?: string;
  /** The tool call fails with this message. */
  error?: string;
  /** The name of one of this tool's shared mocks in the config. With `auto`, one of them is chosen at each call. */
  use?: string;
  /** Forwards the call to a real service, and returns its answer. */
  live?: LiveKeys;
  /** A function of your own answers, named by a path from this file's folder: `./mocks.ts#refund`. */
  run?: string;
  /** With `run`: how many seconds the function may take. The default is 30. */
  timeout_seconds?: number;
  /** How many milliseconds to wait before answering. The wait counts as the agent's time. */
  delay_ms?: number;
}

interface LookupKeys2 {
  /** A JSON or YAML file that holds the records, as a list or a map. */
  file: string;
  /** The names of the arguments to look up. A record matches when its fields of the same names have the same values. */
  by?: readonly string[] | string;
  /** The mock that answers when no record matches. */
  otherwise?: NestedMock2;
}

/** The result of a run, as `tableread run --json` writes it. */
interface RunResult {
  /** The version of this format. */
  format: 1;
  /** True if the run's process died. `tableread resume` finishes it. */
  interrupted?: boolean;
  /** The run's id. */
  run_id: string;
  /** A link to the run's page, signed afresh for each read. Null without a Worker. */
  run_url?: string | null;
  /** How far the run has got. */
  status: "queued" | "running" | "completed" | "cancelled";
  /** The run's outcome. It is never `passed` until the run has completed. */
  verdict: "passed" | "failed" | "errored";
  /** How many scenarios passed every judged trial. */
  passed: number;
  /** How many scenarios failed every judged trial. */
  failed: number;
  /** How many scenarios passed some trials and failed others. */
  flaky: number;
  /** How many scenarios have too few judged trials for a verdict. */
  errored: number;
  /** How many scenarios were skipped. */
  skipped: number;
  /** With reuse: how many scenarios are unchanged. Absent if none is. */
  unchanged?: number;
  /** How many scenarios make the run fail. */
  blocking: number;
  /** How long the run took. */
  duration_seconds: number;
  /** When the run started, in ISO 8601. */
  created_at: string;
  /** When the client began to start any local agents, by its own clock. They read their files after this. */
  agents_started_at?: string;
  /** The project that the run is stored under. */
  project: string;
  /** The config file, relative to the repository's root. */
  config: string;
  /** The suite's name. */
  suite: string;
  /** The name of the run's agent. A scenario may name another. */
  agent: string;
  /** The version of the agent, if one was chosen. */
  version: string | null;
  /** The run's own branch. */
  branch: string | null;
  /** For a pull request's run: the branch that it would merge into. */
  base: string | null;
  /** The commit that was tested. */
  commit: string | null;
  /** A digest of the agent's settings, files and revision, without its secrets. */
  agent_digest: string;
  /** A digest of the scenarios that were to be played, with their minimum pass rates. */
  suite_digest: string;
  /** Whether paths, tags or names chose only a part of the suite. */
  filtered: boolean;
  /** Whether the checkout had uncommitted changes. */
  dirty: boolean;
  /** False if the run was kept out of its branch's baseline. */
  write_baseline?: boolean;
  /** Why a branch's run wrote no baseline, although it was asked to. */
  baseline_withheld?: "older_commit" | "shared_worker" | "contradiction" | "incident";
  /** What the run was compared with. */
  baseline: {
    /** The agent's mean tokens per conversation, in the `baseline` and `here`. */
    tokens?: Shift;
    /** The agent's mean cost per conversation, in the `baseline` and `here`. */
    cost_usd?: Shift;
    /** The agent's mean time to finish an answer, in the `baseline` and `here`. */
    latency_ms?: Shift;
    /** A branch or, for a live baseline, a version or `git:REF`. */
    name: string;
    /** Whether the baseline was played during this run. */
    live: boolean;
    /** The baseline's commit, if it is known. */
    commit: string | null;
    /** How many scenarios had a baseline. */
    scenarios: number;
    /** The pass rate of those scenarios together, in the `baseline` and `here`. */
    pass_rate?: {
      baseline: number;
      here: number;
    };
    /** `proved` if the suite as a whole declined, which blocks, and `possible` if the trials ran out first. */
    decline?: "proved" | "possible";
  } | null;
  /** Each dataset that has a `min_dataset_pass_rate`, and that the run played whole. */
  datasets?: {
    /** The name that its rows share. */
    name: string;
    /**
     * Whether it `met` or `missed` its rate. It is `undecided` if that depends on rows that were not judged, and a
     * `known_failure` if its baseline misses it too.
     */
    status: "met" | "missed" | "undecided" | "known_failure";
    /** How many rows it has. */
    rows: number;
    /** How many trials of each row count. */
    trials: number;
    /** The share of those trials that passed. */
    pass_rate: number;
    /** The mean pass rate of the rows' baselines, if any row has one. */
    baseline_pass_rate?: number;
    /** Its `min_dataset_pass_rate`. */
    min_pass_rate: number;
  }[];
  /** The `count` of failures that the baseline excuses, and the commit `since` which the oldest has failed. */
  known_failures?: {
    count: number;
    since: string | null;
  };
  /** The `total` of changes to the tests, and the first 200 `changes`. Absent if the base's tests are not known. */
  test_changes?: {
    total: number;
    changes: {
      /** What happened to a scenario, or `gate` for the gate's settings. */
      kind: "removed" | "skipped" | "edited" | "gate";
      /** The scenario's name. */
      scenario?: string;
      /** Its file. For a removed scenario, that is its file on the base branch. */
      file?: string;
      /** The line on which it starts. */
      line?: number;
      /** Whether the tests may now catch less. */
      weakens: boolean;
      /** What changed, written for people. */
      details: string[];
    }[];
  };
  /** Likely mistakes in the files, each with a `file`, `line`, `message` and `hint`. */
  warnings?: Diagnostic[];
  /** Remarks about the run, written for people. */
  notes: string[];
  /** True if a record stood in for a scenario's trials or for the judge. Such a run clears no deploy. */
  reused?: boolean;
  /** For a regrade: the id of the run whose transcripts it graded. */
  regrade_of?: string;
  /** For a run of `tableread grade`: its checks, and how each did. */
  graded_logs?: {
    /** The checks file, relative to the repository's root. */
    checks_file: string;
    /** How many conversations the logs hold, of which `--sample` may have chosen fewer. */
    found: number;
    /** The share of the graded conversations that passed. Null without any. */
    pass_rate: number | null;
    /** The value of `--min-pass-rate`. */
    min_pass_rate?: number;
    /** Whether emails, phone numbers and card numbers are stand-ins. */
    personal_data_replaced: boolean;
    /** Each check, with its counts. */
    checks: {
      /** The file, relative to the repository's root and with forward slashes. */
      file: string;
      /** The line, counted from 1. */
      line: number;
      /** The column, counted from 1. */
      column: number;
      /** The text of that line. */
      source: string;
      /** Its `id` in each conversation's `checks`. */
      id: string;
      /** The assertion's name. */
      assertion: string;
      /**
       * The check as a compiled item of `assertions`. A function's `file` and the `path` of each of a rubric's `files`
       * start at the repository's root.
       */
      written: Record<string, Json>;
      /** For a check in a group: the group's `name`, or else its condition. */
      group?: string;
      /** For a check in a group: its condition, as compiled items. */
      when?: Record<string, Json>[];
      /** How many conversations passed it. */
      passed: number;
      /** How many failed it. */
      failed: number;
      /** How many could not settle it. */
      not_checked: number;
      /** How many did not meet its group's condition. */
      not_applicable: number;
    }[];
  };
  /** What the run was asked to play: `paths`, `suite`, `agent`, `version`, `tags`, `names`, `trials` and `baseline`. */
  selection?: {
    paths?: string[];
    suite?: string;
    agent?: string;
    version?: string;
    tags?: string[];
    names?: string[];
    trials?: number;
    baseline?: string;
  };
  /** The seed of the run's random choices. */
  seed: number;
  /** The flags, besides a file and a config, that make `tableread run` play a scenario the same way. */
  rerun_flags: string[];
  /** The tokens and cost of the whole run. */
  usage: Usage;
  /** Why the run ended before all of its trials were played. Null if it did not. */
  stopped: {
    /** What stopped it. */
    reason: "cancelled" | "fail_fast" | "fault" | "budget";
    /** The explanation, written for people. */
    message: string;
    /** For a `fault`: what was at fault. */
    source?: "agent_connection" | "provider" | "simulator" | "judge" | "mock" | "check" | "log" | "engine";
    /** For a `fault`: which kind it was. Absent in older results. */
    cause?: "fatal_error" | "outage" | "relay_lost" | "key_changed";
    /** For an outage: how many trials in a row got no answer. */
    trials?: number;
  } | null;
  /** Each failed check, listed once per scenario. */
  failures: Failure[];
  /** The result of each scenario. */
  scenarios: ScenarioResult[];
}

/** A failed check, listed once however many of a scenario's trials failed it. */
interface Failure {
  /** The scenario's name. */
  scenario: string;
  /** The assertion's name. */
  assertion: string;
  /** Why the check failed. */
  message: string;
  /** What the check expected. */
  expected: string;
  /** What happened instead. */
  actual: string;
  /** The assertion's file, relative to the repository's root. */
  file: string;
  /** The assertion's line. */
  line: number;
  /** For a row of a dataset: the name that its rows share (`dataset`), its own `label`, its `file` and `line`. */
  row?: RowKeys;
  /** The turn that the failure concerns, if there is one. */
  turn: number | null;
  /** A signed link to the page of a trial that failed the check. Null without a Worker. */
  transcript_url: string | null;
}

/** The result of one scenario, with its trials. */
interface ScenarioResult {
  /** The scenario's name. */
  name: string;
  /** Its file, relative to the repository's root. */
  file: string;
  /** The line on which it starts. */
  line: number;
  /** For a row of a dataset: the name that its rows share (`dataset`), its own `label`, its `file` and `line`. */
  row?: RowKeys;
  /**
   * For a recorded conversation: its log's `format`, when it began (`started_at`), and whether its text was
   * `omitted` to save room.
   */
  log?: {
    format: string;
    started_at?: string;
    omitted?: true;
  };
  /** Its `description`. */
  description?: string;
  /** Its tags. */
  tags: string[];
  /** Set if it is `critical`. */
  critical?: boolean;
  /** The name of the agent that it tested. */
  agent: string;
  /** A digest of all in the scenario that can change how its trials go. */
  fingerprint?: string;
  /**
   * `passed` or `failed` if all judged trials did, `flaky` if they differ, and `errored` if there are too few. With
   * reuse, `unchanged` if its replay passed.
   */
  status: "passed" | "failed" | "flaky" | "errored" | "skipped" | "unchanged";
  /** Why it was skipped. */
  skip_reason?: string;
  /**
   * Why its replay did not count: the `kind` (`request`, `check` or `error`), `reason` and `turn`, the line
   * `before` and `after`, and any patterns to `ignore`.
   */
  affected?: {
    /** The default is `"error"`. */
    kind: "request" | "check" | "error";
    reason: string;
    turn?: number;
    before?: string;
    after?: string;
    ignore?: string[];
  };
  /** How it compares with its baseline. */
  change: "new" | "same" | "regressed" | "fixed" | "known_failure";
  /** Whether it makes the run fail. */
  blocking: boolean;
  /**
   * Set if it blocks because the whole `suite` declined, `nothing_passed` in the run, or its `dataset` missed its
   * rate.
   */
  blocked_by?: "suite" | "nothing_passed" | "dataset";
  /** For a known failure that got worse: each such check's `id`, and its counts `here` and in the `baseline`. */
  regressed_checks?: {
    id: string;
    here: Counts;
    baseline: Counts;
  }[];
  /** For a known failure: the commit since which its baseline has failed. */
  failing_since?: string;
  /** What it had to meet: no failed trial, its baseline, or `min_pass_rate` (`floor`). */
  rule: "any_failure" | "baseline" | "floor";
  /** Its `min_pass_rate`. */
  min_pass_rate: number;
  /** How many of the baseline's trials `passed`, `failed` and `errored`. Null without a baseline. */
  baseline: {
    passed: number;
    failed: number;
    errored: number;
  } | null;
  /** How many trials passed. */
  passed_trials: number;
  /** How many trials failed. */
  failed_trials: number;
  /** How many trials errored. */
  errored_trials: number;
  /** Passed trials divided by passed and failed trials. Null if there are none. */
  pass_rate: number | null;
  /** Wilson's 95% interval for the pass rate, as `[low, high]`. */
  pass_rate_interval: [number, number] | null;
  /** For k = 1, 2, …: the chance that k trials all pass. */
  pass_hat_k: number[];
  /** For a scripted scenario: whether the answer on each `turn` has `changed` since the previous run. */
  answers?: {
    turn: number;
    changed: boolean;
  }[];
  /** The previous run's transcript, if an answer has changed. */
  previous_transcript?: Entry[];
  /** For a regression: the transcript of a baseline trial that passed. */
  baseline_transcript?: Entry[];
  /** If a trial failed: the passing conversation that it is compared with, and where that came from. */
  last_passing?: {
    /** Whether it is the `baseline`'s, from `this_run`, or from an `earlier_run`. */
    source: "baseline" | "this_run" | "earlier_run";
    /** The run that played it. That run may have been deleted since. */
    run_id: string;
    /** That run's branch. */
    branch: string | null;
    /** That run's commit, if it is known. */
    commit: string | null;
    /** True if that run's checkout had uncommitted changes. */
    dirty?: boolean;
    /** When that run started, if it is known. */
    created_at?: string;
    /** The conversation, unless it is in `baseline_transcript`. */
    transcript?: Entry[];
  };
  /** If a trial failed and there is no `last_passing`: why not. Absent until the run is over. */
  no_last_passing?: "never_passed" | "deleted" | "too_many_failures";
  /** The result of each trial. A top-up that ended like an earlier trial is only counted. */
  trials: TrialResult[];
}

/** One conversation, and what its checks made of it. */
interface TrialResult {
  /** The trial's result. */
  status: "passed" | "failed" | "errored";
  /** Why the conversation ended. */
  ended_by:
    | "script"
    | "caller"
    | "agent"
    | "max_turns"
    | "max_tool_steps"
    | "no_answer"
    | "no_answer_in_time"
    | "agent_fault"
    | "error"
    | "cancelled";
  /** Why the trial has no verdict. Null unless it errored. */
  error: TrialError | null;
  /** The id that the agent was sent. */
  conversation_id: string;
  /** Its own seed. With it as `--seed`, a scenario's first trial makes the same random choices. */
  seed?: number;
  /** The scenario's channel. */
  channel?: "text" | "voice";
  /** Whether text or real audio reached the agent. */
  medium?: "text" | "audio";
  /** For a call with audio: the recording's length in `seconds`, and whether it was `truncated`. */
  recording?: {
    seconds: number;
    truncated: boolean;
  };
  /** The share of checks that passed. */
  score: number;
  /** The messages, tool calls and state changes, in order. */
  transcript: Entry[];
  /** The result of each check. */
  checks: Check[];
  /** If the judge ruled: the time (`now`) and the earlier messages (`history`) that it was shown. */
  judge_input?: {
    now: string;
    history: {
      role: "caller" | "agent";
      text: string;
    }[];
  };
  /** The trial's tokens and cost. */
  usage: Usage;
  /** The timings of each turn. */
  turns: {
    /** The turn's number. */
    turn: number;
    /** The script step that it played, counted from 0. */
    step?: number;
    /** The agent's own time to its first output. */
    first_ms?: number;
    /** The agent's own time to the end of its answer, or to what cut the turn short. */
    last_ms: number;
    /** A timeout, a fault or an error ended the turn before the agent had finished its answer. */
    unfinished?: true;
    /** With audio: where the turn begins in the call's recording. */
    recording_start_ms?: number;
    /** With audio: where the agent's answer begins in the recording. */
    recording_answer_ms?: number;
    /** With audio: the longest silence while the caller waited for the agent. */
    dead_air_ms?: number;
    /** With audio: how long the agent kept talking after the caller interrupted on this turn. */
    barge_in_ms?: number;
    /** The agent's tokens on this turn. */
    tokens?: number;
    /** With the gateway: the tools that the model called only once the agent had answered. A check on one errors. */
    late_calls?: string[];
    /**
     * Signs that `response.tool_calls` missed a call: hashes of the `names` that it could have, and the `cause`. A
     * check on one errors.
     */
    overlooked_calls?: {
      names: string[];
      cause: string;
    }[];
    /** How many of its model calls gave no token count. */
    uncounted_calls?: number;
    /** The `capabilities` that its trace or the gateway could not show, and the `reason`. A check on one errors. */
    unseen?: {
      capabilities: ("tool_calls" | "handoff" | "usage" | "sources")[];
      reason: string;
    }[];
  }[];
  /** What the agent's connection is known to report, so that assertions on it can be checked. */
  shows: ("tool_calls" | "handoff" | "usage" | "sources")[];
  /** Each outside request that the trial made, with its timing. */
  trace: {
    /**
     * Who or what the request went to. `model` is a call that the agent made to its own model, and `span` is from its
     * trace.
     */
    kind: "setup" | "simulator" | "agent" | "model" | "span" | "tool" | "state" | "check" | "judge" | "teardown";
    /** The turn during which it was made. */
    turn: number;
    /** When it began, counted from the start of the trial. */
    start_ms: number;
    /** How long it took. */
    duration_ms: number;
    /** For a tool, a check function, a model or a span: its name. */
    name?: string;
    /** For a step from the agent's trace: how deeply it is nested, from 1. */
    depth?: number;
    /** The tokens that it used. */
    tokens?: number;
    /** What went wrong, if it failed. */
    fault?: string;
    /** For a model call through the gateway: what it was sent, as positions in `model_inputs`. */
    sent?: number[];
  }[];
  /** With the gateway: each message and tool definition that the agent's model was sent, once. */
  model_inputs?: {
    /** What kind of input it is. */
    role: "tool_definition" | "system" | "user" | "assistant" | "tool";
    /** For a tool's definition: the tool's name. */
    name?: string;
    /** Its text. An assistant's tool calls follow its words, one on each line. */
    text: string;
    /** Its length, if it was past the limit and so was not kept. */
    omitted?: number;
  }[];
  /** What the services of the `state` checks answered. A regrade checks these again. */
  state_readings?: {
    /** A hash of the request as the scenario writes it. */
    request: string;
    /** A hash of the variables that its URL names, if it names any. */
    variables?: string;
    /** For a `state` in an `expect`: its script step, counted from 0. */
    step?: number;
    /** The URL that was read, without its query. */
    url: string;
    /** The answer's HTTP status. */
    status?: number;
    /** The answer's body, unless it was empty. */
    body?: Json;
    /** True if the body was plain text, and not JSON. */
    text?: boolean;
    /** Why there is no answer to check. */
    error?: string;
  }[];
  /** The `state` of the mock functions after each `turn` that changed it, as the package devalue flattens it. */
  mock_states?: {
    turn: number;
    state: Json;
  }[];
  /** What each check function decided, by a hash of the check. A regrade keeps those that were not edited. */
  function_verdicts?: Record<
    string,
    {
      pass: boolean;
      reason?: string;
      expected?: string;
      actual?: string;
      turn?: number;
      read_tool_calls: boolean;
      fixtures: string;
    }
  >;
  /** The models that the agent was seen to call with no price. */
  unpriced_models?: string[];
  /** Remarks written for people, such as that a limit was reached. */
  notes: string[];
  /** The same notes, each with its kind. Absent in older results. */
  typed_notes?: {
    /** The default is `"other"`. */
    kind:
      | "max_turns"
      | "max_tool_steps"
      | "repeated_goodbyes"
      | "missed_interruption"
      | "invented_detail"
      | "simulator_failed"
      | "missing_mock"
      | "unmatched_mapping"
      | "teardown_failed"
      | "restarted"
      | "content_filter"
      | "held_back"
      | "incomplete_trace"
      | "printed"
      | "reused_ruling"
      | "other";
    message: string;
    turn?: number;
  }[];
  /** How long the trial took. */
  duration_seconds: number;
}

/** Why a trial has no verdict. */
interface TrialError {
  /** What was at fault. */
  source: "agent_connection" | "provider" | "simulator" | "judge" | "mock" | "check" | "log" | "engine";
  /** The kind of error, if it arose during grading or the agent's answer could not be read. */
  code?:
    | "missing_mock"
    | "invented_detail"
    | "missing_evidence"
    | "unread_state"
    | "masked_secret"
    | "judge_failed"
    | "misspelt_tool"
    | "check_broke"
    | "unreadable_answer"
    | "unreadable_log";
  /** True if every other trial would meet the same error, as with a rejected key. */
  fatal?: boolean;
  /** The explanation, written for people. */
  message: string;
  /** The turn on which it happened. */
  turn?: number;
}

/** One assertion's result in one trial. */
interface Check {
  /** The file, relative to the repository's root and with forward slashes. */
  file: string;
  /** The line, counted from 1. */
  line: number;
  /** The column, counted from 1. */
  column: number;
  /** The text of that line. */
  source: string;
  /** Unique in its scenario, such as `step-2/tool_called`. Absent in results from before checks had ids. */
  id?: string;
  /** The assertion's name. */
  assertion: string;
  /** The check's result. It is `skipped` if an error or another failure kept it from being graded. */
  status: "passed" | "failed" | "errored" | "skipped";
  /** Why it did not pass. For a check that the judge passed, the judge's reason. */
  message?: string;
  /** What the check expected. */
  expected?: string;
  /** What happened instead. */
  actual?: string;
  /** The turn that the check concerns. */
  turn?: number;
  /** Why it failed, where that can be typed: a `kind`, such as `missing_call`, a `subject` and a `detail`. */
  causes?: CausesKeys[];
  /**
   * For a list or map of requirements: each `part` that failed, by its number or key, with its `message` and
   * `causes`.
   */
  failed_parts?: FailedPartsKeys[];
  /** The judge's quotes, as `{ turn, quote }`. Each was found in the transcript. */
  evidence?: EvidenceKeys[];
  /** The judge's score, from 0 to 1. */
  score?: number;
  /**
   * Set if the judge ruled on `expected`: any `min_score`, the `turns` that it was limited to, its `context` files,
   * and its whole `text` if `expected` is cut short.
   */
  criterion?: CriterionKeys;
  /** For an `any_of`: the result of each criterion in it that the judge ruled on. */
  rulings?: {
    /** The file, relative to the repository's root and with forward slashes. */
    file: string;
    /** The line, counted from 1. */
    line: number;
    /** The column, counted from 1. */
    column: number;
    /** The text of that line. */
    source: string;
    /** Unique in its scenario, such as `step-2/tool_called`. Absent in results from before checks had ids. */
    id?: string;
    /** The assertion's name. */
    assertion: string;
    /** The check's result. It is `skipped` if an error or another failure kept it from being graded. */
    status: "passed" | "failed" | "errored" | "skipped";
    /** Why it did not pass. For a check that the judge passed, the judge's reason. */
    message?: string;
    /** What the check expected. */
    expected?: string;
    /** What happened instead. */
    actual?: string;
    /** The turn that the check concerns. */
    turn?: number;
    /** Why it failed, where that can be typed: a `kind`, such as `missing_call`, a `subject` and a `detail`. */
    causes?: CausesKeys[];
    /**
     * For a list or map of requirements: each `part` that failed, by its number or key, with its `message` and
     * `causes`.
     */
    failed_parts?: FailedPartsKeys[];
    /** The judge's quotes, as `{ turn, quote }`. Each was found in the transcript. */
    evidence?: EvidenceKeys[];
    /** The judge's score, from 0 to 1. */
    score?: number;
    /**
     * Set if the judge ruled on `expected`: any `min_score`, the `turns` that it was limited to, its `context` files,
     * and its whole `text` if `expected` is cut short.
     */
    criterion?: CriterionKeys;
  }[];
}

/** One entry of a transcript. */
type Entry = CallerEntry | AgentEntry | ToolEntry | StateEntry;

interface CallerEntry {
  /** The kind of entry. */
  role: "caller";
  /** The turn's number, from 1. An opening greeting is on turn 0. */
  turn: number;
  /** What the caller said. */
  text: string;
  /** True if the simulated caller wrote it. */
  simulated?: boolean;
  /** What the caller meant to say, if a voice style garbled it. */
  meant?: string;
  /** How long the caller was silent. */
  silence_seconds?: number;
  /** The keys that the caller pressed. */
  dtmf?: string;
  /** How long after the previous answer began the caller interrupted it. */
  interrupts_after_ms?: number;
  /** The structured input that was sent. */
  input?: Json;
  /** The names of the files that were sent. */
  attachments?: string[];
}

interface AgentEntry {
  /** The kind of entry. */
  role: "agent";
  /** The turn's number, from 1. An opening greeting is on turn 0. */
  turn: number;
  /** What the agent said. */
  text: string;
  /** What it wrote between tags such as `<think>`, which is not in `text`. */
  thinking?: string;
  /** For a message with `thinking`: the whole of it, as the agent sent it. */
  sent?: string;
  /** The caller interrupted, and `text` is only the part that was heard. */
  interrupted?: true;
  /** The caller was about to interrupt, and the agent does not allow that during this message. */
  uninterruptible?: true;
  /** For an interrupted message with audio: what the agent went on to say while the caller was speaking. */
  talked_over?: string;
  /** On a call: words that the caller may not have heard, such as all of a message that the next one stopped. */
  also_sent?: string;
  /** The message's buttons, each with a `label`. */
  buttons?: {
    /** What the button says. */
    label: string;
    [key: string]: unknown;
  }[];
  /** The message's cards, each of which may have a `title`. */
  cards?: {
    /** The card's title. */
    title?: string;
    [key: string]: unknown;
  }[];
  /** The sources that it cites. */
  sources?: Json[];
}

interface ToolEntry {
  /** The kind of entry. */
  role: "tool";
  /** The turn's number, from 1. An opening greeting is on turn 0. */
  turn: number;
  /** The tool's name. */
  name: string;
  /** The call's arguments. */
  arguments: Json;
  /** What the tool returned. */
  result?: Json;
  /** The error message, if the call failed. */
  error?: string;
  /** Who answered the call or, for a tool that the agent ran itself, where the call was first seen. */
  origin: "mocked" | "live" | "blocked" | "signal" | "invalid" | "reported" | "proxied" | "traced";
  /** The gateway answered the call, so the agent's code never saw it. */
  gateway?: true;
  /** The name of the shared mock that answered. */
  mock?: string;
  /** For a reported call whose arguments were not found: its other fields, which could be them. */
  unread?: Record<string, Json>;
  /** For a blocked call whose tool has a mock: the kind of entry, such as `case`, of which none matched. */
  unmatched?: string;
}

interface StateEntry {
  /** The kind of entry. */
  role: "state";
  /** The turn's number, from 1. An opening greeting is on turn 0. */
  turn: number;
  /** Variables that were set. */
  variables?: Record<string, Json>;
  /** Variables that the agent no longer holds. */
  removed_variables?: string[];
  /** The conversation's outcome so far. */
  outcome?: string;
  /** The target of a handoff, or `true` if it has none. */
  handoff?: string | true;
  /** The agent's structured output. */
  output?: Json;
  /** Guardrail reports, each with a `name`. */
  guardrails?: {
    /** The guardrail's name. */
    name: string;
    /** False if it objected. */
    passed?: boolean;
    /** How sure it was. */
    confidence?: number;
    /** What it did, such as `block`. */
    action?: string;
    /** Why it did so. */
    reason?: string;
    [key: string]: unknown;
  }[];
  /** Scores from the agent's own evaluators, by name. */
  scores?: Record<string, Json>;
  /** The agent ended the conversation. */
  end?: true;
}

interface Usage {
  agent?: Spending;
  simulator?: Spending;
  judge?: Spending;
}

/** One thing that is wrong with the input, or likely to be. */
interface Diagnostic {
  /** The file, relative to the repository's root and with forward slashes. */
  file?: string;
  /** The line, counted from 1. */
  line?: number;
  /** The column, counted from 1. */
  column?: number;
  /** The text of that line. */
  source?: string;
  message: string;
  hint?: string;
  /** Set when the cause is this unset environment variable. */
  missing_variable?: string;
}

interface Shift {
  baseline: number;
  here: number;
  /** Whether the change is large, and more than chance explains. Reports show it only then. */
  beyond_noise?: boolean;
}

interface RowKeys {
  dataset: string;
  label: string;
  file: string;
  line: number;
}

interface Counts {
  passed: number;
  failed: number;
}

interface CausesKeys {
  /** The default is `"unmet"`. */
  kind:
    | "missing_call"
    | "too_few_calls"
    | "too_many_calls"
    | "different_call"
    | "different_result"
    | "forbidden_call"
    | "forbidden_handoff"
    | "missing_phrase"
    | "forbidden_phrase"
    | "unmet";
  subject?: string;
  detail?: string;
  turn?: number;
  call?: number;
  path?: (string | number)[];
}

interface FailedPartsKeys {
  part: string;
  message: string;
  causes?: CausesKeys[];
}

interface EvidenceKeys {
  turn: number;
  quote: string;
}

interface CriterionKeys {
  min_score?: number;
  turns?: number[];
  context?: string[];
  text?: string;
}

interface Spending {
  /** The tokens that were sent to the model. */
  input_tokens: number;
  /** The tokens that the model produced. */
  output_tokens: number;
  /** The cost in US dollars, if the model has a price. */
  cost_usd?: number;
}

export {
  Agent,
  AgentFunction,
  Answer,
  Assertion,
  ChatMessage,
  CheckFunction,
  CheckResult,
  Conversation,
  Diagnostic,
  Failure,
  GradeOptions,
  GradeResult,
  MockContext,
  MockFunction,
  RunOptions,
  RunResult,
  Scenario,
  ScenarioResult,
  TablereadError,
  ToolCall,
  TrialResult,
  Turn,
  grade,
  run,
};
