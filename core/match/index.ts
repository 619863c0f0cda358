export { type Difference, showDifferences, showPath, showValue } from "./difference.ts";
export { isOperation } from "./operators.ts";
export { pairUp } from "./pairing.ts";
export { describePattern, differences, matches, objectPattern, operation, pattern } from "./pattern.ts";
