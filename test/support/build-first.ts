import { builtPackage } from "./cli.ts";

/** Builds the package before the end-to-end tests begin, so that the first few files do not each build it. */
export default function setup() {
  builtPackage();
}
