// The part of a `RunContext` that holds secrets. It is stored only encrypted, and only until the run is over.
import type { CompiledSuite } from "../../core/config/compile.ts";
import { agentsTracedInClient } from "../../core/run/addresses.ts";
import type { Host } from "../host.ts";
import type { RunContext } from "../runner/protocol.ts";
import { sameOriginForAll } from "../runner/tools/address.ts";
import { type Sealed, seal, secretKeyOf, unseal } from "../storage/sealing.ts";

type SecretContext = Pick<RunContext, "plan" | "secrets" | "toolOrigins" | "tracedInClient">;

/** Encrypts what Runners need to play a suite. `origin` is where agents reach its mocks; without it none are served. */
export async function sealContext(compiled: CompiledSuite, origin: string | undefined, host: Host): Promise<Sealed> {
  const { plan, secrets } = compiled;
  const toolOrigins =
    origin === undefined ? {} : ((await host.listenForTools?.(compiled)) ?? sameOriginForAll(plan, origin));
  const tracedInClient = agentsTracedInClient(compiled, !host.openRelay);
  return seal({ plan, secrets, toolOrigins, tracedInClient } satisfies SecretContext, secretKeyOf(host.settings));
}

/** Decrypts it again. Returns undefined if the host's key has changed. */
export function unsealContext(sealed: Sealed, host: Host): Promise<SecretContext | undefined> {
  return unseal(sealed, secretKeyOf(host.settings));
}
