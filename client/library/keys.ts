// The parts of a config and a scenario that the library takes as objects. Here they are only data, which the compiler
// checks. The published types spell out their keys, from the schemas: see scripts/library-types/.
import type { JsonObject } from "../../core/util/json.ts";

export type Scenario = JsonObject;
export type Assertion = JsonObject;
export type Fixtures = JsonObject;
export type Agent = JsonObject;
export type Defaults = JsonObject;
export type Models = JsonObject;
export type SharedMocks = JsonObject;
export type Prices = JsonObject;
