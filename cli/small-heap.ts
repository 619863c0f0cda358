import { setFlagsFromString } from "node:v8";

/**
 * For a command that discards far more than it holds, such as one that grades logs or writes a large report. With
 * memory to spare, V8 would let the garbage grow to several times what is held.
 */
export function keepHeapSmall(): void {
  setFlagsFromString("--semi-space-growth-factor=1 --heap-growing-percent=50");
}
