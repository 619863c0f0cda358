export { type Difference, showDifferences, showPath, showValue } from "./difference.ts";
export { describePattern, differences, matches } from "./match.ts";
export { isOperation } from "./operators.ts";
export { pairUp } from "./pairing.ts";
export { objectPattern, operation, pattern } from "./pattern.ts";
