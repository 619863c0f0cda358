const LARGE_RUN_TRIALS = 500;

/** On a machine with memory to spare, V8 lets the heap grow fourfold between collections, most of it garbage. */
export function keepHeapSmall(trials: number): void {
  // Only for a large run: a changed flag voids the compile cache, which a short one depends on.
  if (trials >= LARGE_RUN_TRIALS) process.getBuiltinModule("node:v8").setFlagsFromString("--heap-growing-percent=30");
}
