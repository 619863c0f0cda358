import type { Settings } from "../host.ts";
import type { PlanPart } from "../runner/protocol.ts";
import type { Database } from "../storage/database.ts";
import { type Sealed, secretKeyOf, unseal } from "../storage/sealing.ts";
import type { ScenarioNeeds } from "./split-plan.ts";

const NEEDS = "scenario_needs";
const PART = "sealed_part:";

/**
 * Stores the parts of a run's plan, and which of them each scenario needs. A part may hold a secret, so it is encrypted
 * and kept only as long as the run's context. A run from an earlier release has none: its context has the whole plan.
 */
export class PartStore {
  readonly #db: Database;
  #cached: { contextId: string; needs: ScenarioNeeds[]; largest: number } | undefined;
  /** Runners that ask for a part at the same moment get one copy. */
  readonly #opening = new Map<string, Promise<PlanPart | undefined>>();

  constructor(db: Database) {
    this.#db = db;
  }

  save(parts: Sealed[], needs: ScenarioNeeds[]): void {
    for (const [position, part] of parts.entries()) this.#db.put(PART + position, part);
    this.#db.put(NEEDS, needs);
  }

  remove(): void {
    this.#db.removeStartingWith(PART);
  }

  /** Every scenario's needs under the run's present context, and the most `characters` among them. */
  needsIn(contextId: string): { needs: ScenarioNeeds[]; largest: number } {
    if (this.#cached?.contextId !== contextId) {
      const needs = this.#db.get<ScenarioNeeds[]>(NEEDS) ?? [];
      this.#cached = { contextId, needs, largest: Math.max(0, ...needs.map(({ characters }) => characters)) };
    }
    return this.#cached;
  }

  /** Decrypts parts. Returns undefined if the host's key has changed. */
  async open(contextId: string, positions: number[], settings: Settings): Promise<[number, PlanPart][] | undefined> {
    const openOne = async (position: number): Promise<[number, PlanPart][]> => {
      const name = `${contextId} ${position}`;
      const opening =
        this.#opening.get(name) ??
        unseal<PlanPart>(this.#db.get(PART + position) as Sealed, secretKeyOf(settings)).finally(() =>
          this.#opening.delete(name),
        );
      this.#opening.set(name, opening);
      const part = await opening;
      return part ? [[position, part]] : [];
    };
    const opened = (await Promise.all(positions.map(openOne))).flat();
    return opened.length === positions.length ? opened : undefined;
  }
}
