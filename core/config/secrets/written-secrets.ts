export { writtenSecrets } from "./variables.ts";
