import { isAssertionName } from "../../grade/assertions/index.ts";
import type { Path } from "../../match/difference.ts";
import { asList, isObject } from "../../util/json.ts";
import type { Located } from "../yaml/located.ts";
import type { Problems } from "../yaml/problems.ts";

/** Reports checks that are indented into data, such as variables or a mock's answer, where they would never be graded. */
export function reportMisplacedChecks(source: Located, problems: Problems): boolean {
  const misplaced = checksIn(source.value, []).filter((path) => !isInPlace(path) && !hasQuotedKey(source.at(...path)));
  for (const path of misplaced) {
    const key = path.at(-1);
    problems.at(
      source.at(...path),
      `"${key}" is indented under another key, so it checks nothing`,
      `move it to the left, in line with "${key === "expect" ? "caller" : "scenario"}"; if it is data, put the key in quotes`,
    );
  }
  return misplaced.length > 0;
}

function checksIn(value: unknown, path: Path): Path[] {
  const found: Path[] = [];
  for (const [key, item] of Array.isArray(value) ? value.entries() : Object.entries(value as object)) {
    if (isCheck(key, item)) found.push([...path, key]);
    if (typeof item === "object" && item !== null) found.push(...checksIn(item, [...path, key]));
  }
  return found;
}

function isCheck(key: string | number, value: unknown): boolean {
  if (key === "ideal_outcome") return typeof value === "string";
  if (key !== "assertions" && key !== "expect") return false;
  return asList(value).some((entry) => isObject(entry) && Object.keys(entry).some(isAssertionName));
}

function isInPlace(path: Path): boolean {
  return path.length === 1 || (path.length === 3 && path[0] === "script");
}

function hasQuotedKey({ position: { file, offset } }: Located): boolean {
  return /["']/.test(file.text.charAt(offset));
}
