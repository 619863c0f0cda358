import { stripVTControlCharacters } from "node:util";

const LONGEST_NAME = 48;

/** A name that is safe as a file's name and on a command line. */
export function nameFrom(text: string): string {
  const words =
    stripVTControlCharacters(text)
      .normalize()
      .toLowerCase()
      .replace(/['’]/g, "")
      .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? [];
  return [...words.join("_")].slice(0, LONGEST_NAME).join("").replace(/_$/, "") || "scenario";
}

/** `name`, numbered if need be, which it then adds to `taken`. */
export function claimName(name: string, taken: Set<string>): string {
  let free = name;
  for (let count = 2; taken.has(free); count++) free = `${name}_${count}`;
  taken.add(free);
  return free;
}
