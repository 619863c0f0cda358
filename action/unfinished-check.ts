import { getState, saveState } from "@actions/core";
import * as z from "zod";
import { tryParseJson } from "../core/util/json.ts";
import { conclusions } from "./check.ts";

const STATE = "unfinished_check";

/** What the main step leaves for the post step: a check, and how to complete it. */
const unfinishedCheck = z.object({ id: z.number(), conclusion: z.enum(conclusions), title: z.string() });
type UnfinishedCheck = z.infer<typeof unfinishedCheck>;

export function saveUnfinishedCheck(check: UnfinishedCheck | null): void {
  saveState(STATE, JSON.stringify(check));
}

export function loadUnfinishedCheck(): UnfinishedCheck | undefined {
  return unfinishedCheck.safeParse(tryParseJson(getState(STATE))).data;
}
