import * as z from "zod";
import type { Json } from "../../util/json.ts";
import { hasWildcard, whyNothing } from "../../util/json-path.ts";
import { isSessionName, parseKeepingIds } from "../session.ts";
import { type Piece, selects, type ToolSelector, valuesIn } from "./mapping.ts";

/**
 * What answers have shown of a path, each outweighing those before it. `$.steps[*].tool` on `{ steps: [] }` says that
 * there were none, until steps come that have no `tool`.
 */
export const standing = z.enum(["unseen", "empty", "filtered", "missed", "found"]);
export type Standing = z.infer<typeof standing>;

/** The values that one mapping finds in one answer. */
export class Field {
  readonly name: string;
  readonly selector: ToolSelector & { optional?: boolean };
  /** False for a field of the default contract, under its own name. */
  readonly isMapped: boolean;
  readonly values: Json[] = [];
  /** In this conversation, this answer included. */
  standing: Standing;

  constructor(name: string, selector: Field["selector"], isMapped: boolean, before: Standing = "unseen") {
    this.name = name;
    this.selector = selector;
    this.isMapped = isMapped;
    this.standing = before;
  }

  /** Gives the values that the piece adds. */
  take(piece: Piece): Json[] {
    if (!this.#reads(piece)) return [];
    const found = this.#find(piece);
    const seen = found.length > 0 ? "found" : (whyNothing(piece.value, this.selector.path ?? "$") ?? "unseen");
    if (standing.options.indexOf(seen) > standing.options.indexOf(this.standing)) this.standing = seen;
    const added = seen === "empty" && !isSessionName(this.name) ? [[]] : found;
    for (const value of added) this.values.push(value);
    return added;
  }

  #reads(piece: Piece): boolean {
    const { event, path, when } = this.selector;
    // A body has no event name. It may be the answer as a whole, but it is not thereby a handoff or a call.
    const isOnlyEvent = event !== undefined && path === undefined && when === undefined;
    if (isOnlyEvent && piece.event === undefined) return this.name === "reply" || this.name === "output";
    return selects(this.selector, piece);
  }

  #find(piece: Piece): Json[] {
    const { name, selector } = this;
    const isUnnamed = piece.event === undefined || piece.event === "message";
    if (name === "reply" && !this.isMapped && typeof piece.value === "string" && isUnnamed) return [piece.value];
    if ((name === "end" || name === "handoff") && selector.path === undefined) return [true];
    if (isSessionName(name)) {
      const value = piece.source === undefined ? piece.value : parseKeepingIds(piece.source);
      return valuesIn({ value }, { path: selector.path }).filter(isId);
    }
    const found = valuesIn(piece, selector);
    if (name !== "output" || found.length === 0) return found;
    return found.length > 1 || hasWildcard(selector.path ?? "$") ? [found] : found;
  }
}

const isId = (value: Json) => value !== null && value !== "" && !Array.isArray(value);
