import type * as z from "zod";
import { Fault } from "../types/fault.ts";
import { CLIENT_ORIGIN } from "./client-origin.ts";
import { type Io, NetworkError } from "./io.ts";

/** Posts JSON to a service that runs inside the client. `who` names it in the `Fault` if it cannot be reached. */
export async function askClient<T>(io: Io, who: string, path: string, body: object, schema: z.ZodType<T>): Promise<T> {
  const request = { method: "POST", headers: {}, body: JSON.stringify(body), signal: io.signal };
  try {
    const response = await io.transport.fetch(CLIENT_ORIGIN + path, request);
    if (!response.ok) throw new NetworkError(await response.text(), true);
    return schema.parse(await response.json());
  } catch (error) {
    if (!(error instanceof NetworkError)) throw error;
    throw new Fault("engine", `${who} could not be reached: ${error.message}`);
  }
}
