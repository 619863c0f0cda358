/** Digits that follow a letter belong to a code, and a dash after a word or a digit is no minus sign. */
const NUMBER = /(?<![A-Za-z\d])([-−]\p{Sc}?)?((?:(?<!\.)\.)?\d+(?:[.,]\d+|[\u00a0\u202f]\d{3}(?!\d))*)/gu;

/** The numbers written in a text, whatever their currency sign and grouping. */
export function numbersIn(text: string): number[] {
  return [...text.matchAll(NUMBER)].flatMap(([, minus, digits = ""]) =>
    read(digits.replace(/\s/g, "")).map((value) => (minus ? -value : value)),
  );
}

function read(digits: string): number[] {
  const hasDecimalPoint = /^(\d{1,3}(,\d{2,3})*,\d{3}|\d*)(\.\d+)?$/.test(digits);
  if (hasDecimalPoint) return [Number(digits.replaceAll(",", ""))];
  const hasDecimalComma = /^(\d{1,3}(\.\d{3})+|\d+)(,\d{1,2})?$/.test(digits);
  if (hasDecimalComma) return [Number(digits.replaceAll(".", "").replace(",", "."))];
  // A list with no spaces, as in "1,2,3". A date or a version has too many points to be a number.
  return digits.split(",").map(Number).filter(Number.isFinite);
}
