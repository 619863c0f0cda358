import { HttpError } from "../http-error.ts";

export const RUN_ID_LENGTH = 20;
const RUN_ID = new RegExp(`^[0-9a-f]{${RUN_ID_LENGTH}}$`);

/** Returns a well-formed run id, or throws a 404. An id names an object, and on the embedded host a file. */
export function checkedRunId(id = ""): string {
  if (!RUN_ID.test(id)) throw new HttpError(404, "There is no such run.");
  return id;
}
