import { expect, test } from "vitest";
import { Secrets } from "../../../core/util/secrets.ts";
import { echoes, leaksIn, secret } from "./secret-echoes.ts";

test("what is concealed holds no echo of a secret, and is revealed as it was", () => {
  const values = [secret("key"), 'pa"ss wörd\\1234567890abc'];
  const secrets = new Secrets(values);
  const said = [echoes(values[0]), echoes(values[1]).slice(0, -1)];
  const concealed = secrets.conceal(said, "mark");
  expect(leaksIn(concealed.join(), values.slice(0, 1))).toEqual([]);
  expect(concealed.flat().filter((text) => !text.includes("<mark:"))).toEqual([]);
  expect(secrets.reveal(concealed, "mark")).toEqual(said);
});

test("a secret of any length is hidden whole, and a number comes back as one", () => {
  const long = Array.from({ length: 2000 }, (_, n) => `line ${n} 🙂 of a prompt`).join("\n");
  const secrets = new Secrets([long, "8472910356"]);
  const said = { long: `(${long})`, pin: 8472910356, text: "8472910356", other: 18472910356 };
  expect(secrets.redact(said)).toEqual({ long: "(***)", pin: "***", text: "***", other: 18472910356 });
  expect(secrets.reveal(secrets.conceal(said, "mark"), "mark")).toEqual(said);
  const alike = [long.slice(0, 1000)];
  expect(secrets.redact(alike)).toBe(alike);
});
