const MEGABYTE = 1024 * 1024;

/** Input past one of these is refused. docs/limits.md lists them for users. */
export const LIMITS = {
  uploadBytes: 24 * MEGABYTE,
  filesPerUpload: 20_000,
  fileBytes: 8 * MEGABYTE,
  yamlFileBytes: 2 * MEGABYTE,
  yamlDepth: 64,
  yamlValues: 500_000,
  scenariosPerRun: 10_000,
  trialsPerScenario: 10_000,
  trialsPerRun: 100_000,
  turns: 200,
  parallelism: 1000,
  answerBytes: 2 * MEGABYTE,
  speechBytes: 16 * MEGABYTE,
  jsonDepth: 128,
  // A Runner sends up to five in one call, which may be 32 MiB at two bytes a character.
  transcriptCharacters: 3_000_000,
  activeRuns: 100,
  toolCallBytes: MEGABYTE,
  /** Under the 15 minutes that an alarm may last. */
  callSeconds: 600,
  concurrentCalls: 50,
  /** Audio past these is not kept, and the trial goes on. */
  recordedSecondsPerTrial: 600,
  recordedSecondsPerRun: 7200,
  recordedSecondsPerFile: 900,
  redirects: 3,
} as const;

export function megabytes(bytes: number): string {
  return `${Number((bytes / MEGABYTE).toFixed(1))} MB`;
}

/** Anything shorter is a placeholder such as `x`, and hiding it would garble ordinary words. */
export const SHORTEST_SECRET = 6;
