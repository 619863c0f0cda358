const MEGABYTE = 1024 * 1024;

/** Input that exceeds one of these limits is rejected. docs/reference/limits.md lists them for users. */
export const LIMITS = {
  uploadBytes: 24 * MEGABYTE,
  filesPerUpload: 20_000,
  fileBytes: 8 * MEGABYTE,
  yamlFileBytes: 2 * MEGABYTE,
  yamlDepth: 64,
  yamlValues: 500_000,
  /** One document, or one scenario, with its aliases and `{{name}}` written out. */
  expandedBytes: 24 * MEGABYTE,
  /** All of a suite's scenarios, each with its own copy of the defaults and the shared mocks that it uses. */
  expandedSuiteBytes: 128 * MEGABYTE,
  /** The `context` files of one criterion together. That is about 64,000 tokens. */
  contextBytes: 256 * 1024,
  /** The corrected examples that the judge is shown for one criterion, and the length of each as JSON. */
  examplesPerCriterion: 8,
  exampleCharacters: 8000,
  scenariosPerRun: 10_000,
  /** The rows of a run's datasets, which do not count among its scenarios. */
  rowsPerRun: 10_000,
  /** The conversations that one run of `grade` grades. */
  logsPerRun: 100_000,
  /** What such a run keeps of the conversations that failed, and of the others. The rest are listed without their text. */
  keptFailedLogBytes: 4 * MEGABYTE,
  keptOtherLogBytes: 2 * MEGABYTE,
  /** What it keeps of the checks that those did not pass. After that, each is listed with only one. */
  listedLogCheckBytes: 12 * MEGABYTE,
  trialsPerScenario: 10_000,
  trialsPerRun: 100_000,
  turns: 200,
  /** For one step of a call. */
  keysPerStep: 64,
  silenceSeconds: 120,
  parallelism: 1000,
  answerBytes: 2 * MEGABYTE,
  speechBytes: 16 * MEGABYTE,
  jsonDepth: 128,
  /** One line of a log in JSON Lines, one item of a list at the top of a JSON log, or else the whole file. */
  logRecordBytes: 32 * MEGABYTE,
  /** A log whose conversations are spread over its records, such as one of traces. */
  heldLogBytes: 100 * MEGABYTE,
  /** A Runner sends up to five transcripts in one call. A call may carry 32 MiB, and a character takes two bytes. */
  transcriptCharacters: 3_000_000,
  /** What the agent's model was sent is kept up to this length in each trial. The trial continues past it. */
  modelInputCharacters: 200_000,
  /** All that the `state` checks of one trial read. It is stored and sent with the transcript. */
  stateCharacters: 500_000,
  /** The record of one conversation for reuse, compressed and in base64, and how long it is replayed. */
  recordBytes: MEGABYTE,
  recordDays: 7,
  modelRequestBytes: 64 * MEGABYTE,
  /** One OTLP request, both as it is sent and once it is decompressed. */
  traceExportBytes: 16 * MEGABYTE,
  /** The Free plan allows 1,000 calls to objects for one request. An SDK's batch has at most 512 spans by default. */
  runnersPerExport: 512,
  spansPerTrace: 2000,
  /** What is kept of one trace's spans: their names, errors, tool calls and documents. */
  traceCharacters: 1_000_000,
  /** Further spans are still evidence, but the trial's timeline does not show them. */
  timelineSpans: 200,
  activeRuns: 100,
  toolCallBytes: MEGABYTE,
  /** The state of a trial's mock functions, which is kept once for each turn that changes it. */
  mockStateCharacters: 1_000_000,
  /** For checks and mocks together, and for each `type: module` agent. */
  codeProcesses: 50,
  /** This stays under the 15 minutes for which a Durable Object alarm may run. */
  callSeconds: 600,
  concurrentCalls: 50,
  /** Audio beyond these three limits is not stored, but the trial continues. */
  recordedSecondsPerTrial: 600,
  recordedSecondsPerRun: 7200,
  recordedSecondsPerFile: 900,
  redirects: 3,
  /** Twilio's own limit for one document. */
  twimlBytes: 64 * 1024,
  /** In one turn of a call. */
  twimlDocuments: 10,
} as const;

/** In an expanded size, each value counts this much beside the length of its text and its key. */
export const BYTES_PER_VALUE = 32;

/** Formats a size for a message, as in `2 MB`. */
export function megabytes(bytes: number): string {
  return `${Number((bytes / MEGABYTE).toFixed(1))} MB`;
}

/**
 * The shortest value that is redacted. A shorter one is a dummy such as `x`, and hiding it would garble normal words.
 */
export const SHORTEST_SECRET = 6;
