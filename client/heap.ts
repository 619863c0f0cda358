const LARGE_RUN = 300;
/** Smaller, and collections come so often that they slow the run. */
const YOUNG_BYTES = 48 * 1024 * 1024;

/**
 * On a machine with memory to spare, V8 lets its young and old heaps grow to several hundred megabytes, most of it
 * garbage. A run of many files or trials stops that. A small one does not, since a changed flag voids the compile cache.
 */
export function keepHeapSmall(filesOrTrials: number): void {
  if (filesOrTrials < LARGE_RUN) return;
  const v8 = process.getBuiltinModule("node:v8");
  v8.setFlagsFromString("--heap-growing-percent=100");
  const young = v8.getHeapSpaceStatistics().find((space) => space.space_name === "new_space");
  if (young && young.space_size >= YOUNG_BYTES) v8.setFlagsFromString("--semi-space-growth-factor=1");
}
