import { expect, test } from "vitest";
import { commandEnvironment, secretsWithinReach } from "../../../../client/agents/environment.ts";
import { withUpperCaseNames } from "../../../../client/project/environment-names.ts";
import { makeProject } from "../../../support/project.ts";

test("on Windows a variable replaces any other spelling of its name, and elsewhere it does not", () => {
  const inherited = { PATH: "old", Temp: "kept", tableread_api_token: "ours" };
  expect(commandEnvironment(inherited, { Path: "new" }, "win32")).toEqual({ Path: "new", Temp: "kept" });
  expect(commandEnvironment(inherited, { Path: "new" }, "linux")).toEqual({ ...inherited, Path: "new" });
});

test("on Windows the config can read `Path` as PATH, and the command still gets it once", () => {
  const env = withUpperCaseNames({ Path: "C:\\bin" }, "win32");
  expect(env).toEqual({ PATH: "C:\\bin", Path: "C:\\bin" });
  expect(commandEnvironment(env, {}, "win32")).toEqual({ Path: "C:\\bin" });
  expect(withUpperCaseNames({ Path: "/bin" }, "darwin")).toEqual({ Path: "/bin" });
});

test("the secrets within a command's reach are its keys and passwords, and not its settings", () => {
  const cwd = makeProject({ ".env": "DATABASE_URL=postgres://desk:s3cret-word@db/desk\r\nAUTH_MODE=disabled\r\n" });
  const found = secretsWithinReach({ MAIL_TOKEN: "a1b2c3d4", HOME: "/home/desk", MAX_TOKENS: "100000" }, cwd);
  expect(new Set(found)).toEqual(new Set(["a1b2c3d4", "s3cret-word", "postgres://desk:s3cret-word@db/desk"]));
});
