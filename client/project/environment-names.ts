import type { Environment } from "../types.ts";

/**
 * On Windows, gives each variable its upper-case name as well. Names have no case there, but a copy of `process.env`
 * forgets that, and `${PATH}` would not find `Path`.
 */
export function withUpperCaseNames(env: Environment, platform = process.platform): Environment {
  if (platform !== "win32") return env;
  const upperCase = Object.entries(env).map(([name, value]) => [name.toUpperCase(), value]);
  return { ...Object.fromEntries(upperCase), ...env };
}
