import type { LineCounter } from "yaml";
import type { Span } from "../../types/diagnostic.ts";
import { anyText, YamlScalar } from "../../util/field-schemas.ts";
import { isObject } from "../../util/json.ts";

export const MAX_SOURCE_LINE = 400;

export interface SourceFile {
  path: string;
  text: string;
  lines: LineCounter;
}

/** Where a value was written. */
export interface Position {
  file: SourceFile;
  /** The offset of the value's key, or of the value itself in a list. */
  offset: number;
  quoted?: boolean;
  /** Nothing follows the key. The value is null, but the user did not write `null`. */
  blank?: boolean;
}

type Key = string | number;

/**
 * The positions of the children of each map and list. They are kept apart from the data, so that schemas see plain
 * values, and a value that was merged from another file still knows that file.
 */
const positions = new WeakMap<object, Map<Key, Position>>();

/** A value from a YAML file together with its position, so that an error can point at its line. */
export class Located {
  readonly value: unknown;
  readonly position: Position;

  constructor(value: unknown, position: Position) {
    this.value = value;
    this.position = position;
  }

  static map(entries: Iterable<[string, Located]>, position: Position): Located {
    const all = [...entries];
    const value = Object.fromEntries(all.map(([key, item]) => [key, item.value]));
    positions.set(value, new Map(all.map(([key, item]) => [key, item.position])));
    return new Located(value, position);
  }

  static list(items: Located[], position: Position): Located {
    const value = items.map((item) => item.value);
    positions.set(value, new Map(items.map((item, index) => [index, item.position])));
    return new Located(value, position);
  }

  /** Locates a value that was not read from YAML. `positionOf` gets the path of each of its parts. */
  static from(value: unknown, positionOf: (path: Key[]) => Position): Located {
    const whole = new Located(value, positionOf([]));
    const part = (item: unknown, key: Key) => Located.from(item, (path) => positionOf([key, ...path]));
    if (Array.isArray(value)) return Located.list(value.map(part), whole.position);
    if (!whole.isMap) return whole;
    return Located.map(
      Object.entries(value as object).map(([key, item]) => [key, part(item, key)]),
      whole.position,
    );
  }

  get isMap(): boolean {
    return isObject(this.value) && !(this.value instanceof YamlScalar);
  }

  get isList(): boolean {
    return Array.isArray(this.value);
  }

  get isSet(): boolean {
    return this.value !== undefined && this.value !== null;
  }

  /** A scalar as it was written. Undefined for any other value. */
  get text(): string | undefined {
    return this.isSet ? anyText.safeParse(this.value).data : undefined;
  }

  /** Returns the value at a path. A missing one is undefined, with the position of its nearest ancestor. */
  at(...path: Key[]): Located {
    return path.reduce<Located>((parent, key) => parent.#child(key), this);
  }

  #child(key: Key): Located {
    const position = positions.get(this.value as object)?.get(key);
    return new Located(position && (this.value as Record<Key, unknown>)[key], position ?? this.position);
  }

  entries(): [string, Located][] {
    if (!this.isMap) return [];
    return [...(positions.get(this.value as object)?.keys() ?? [])].map((key) => [String(key), this.#child(key)]);
  }

  items(): Located[] {
    return Array.isArray(this.value) ? this.value.map((_, index) => this.#child(index)) : [];
  }

  without(...keys: string[]): Located {
    if (!this.isMap) return this;
    return Located.map(
      this.entries().filter(([key]) => !keys.includes(key)),
      this.position,
    );
  }

  with(key: string, child: Located): Located {
    return Located.map(new Map(this.entries()).set(key, child), this.position);
  }

  /** Returns a copy in which every string has been passed through `change`. */
  mapStrings(change: (text: string, where: Located) => unknown): Located {
    if (typeof this.value === "string") return new Located(change(this.value, this), this.position);
    if (this.isList) {
      return Located.list(
        this.items().map((item) => item.mapStrings(change)),
        this.position,
      );
    }
    if (!this.isMap) return this;
    return Located.map(
      this.entries().map(([key, item]) => [key, item.mapStrings(change)]),
      this.position,
    );
  }

  get span(): Span {
    return spanAt(this.position.file, this.position.offset);
  }
}

/** Converts an offset to a line and a column, with the text of that line. */
export function spanAt(file: SourceFile, offset: number): Span {
  const { line, col } = file.lines.linePos(offset);
  const start = offset - col + 1;
  const end = file.text.indexOf("\n", start);
  const source = file.text.slice(start, Math.min(end < 0 ? file.text.length : end, start + MAX_SOURCE_LINE));
  return { file: file.path, line, column: col, source };
}
