export { ClientError } from "./options.ts";
