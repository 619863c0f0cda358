export { type FirstFault, firstFault } from "./view/findings.ts";
