const LARGE_RUN = 300;

/**
 * On a machine with memory to spare, V8 lets its young and old heaps grow to several hundred megabytes, most of it
 * garbage. A run of many files or trials stops that. A small one does not, since a changed flag voids the compile cache.
 */
export function keepHeapSmall(filesOrTrials: number): void {
  if (filesOrTrials < LARGE_RUN) return;
  const v8 = process.getBuiltinModule("node:v8");
  v8.setFlagsFromString("--heap-growing-percent=50");
  v8.setFlagsFromString("--semi-space-growth-factor=1");
}
