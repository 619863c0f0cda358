// Finds the numbers in a text as a reader would, whatever their script, currency sign and grouping.

const SPACE = /[ \u00a0\u2007\u2009\u200a\u202f]/;
const DIGITS = `(?:(?<![.A-Za-z])\\.)?\\d+(?:[.,]\\d+|['’ʼ]\\d{3}(?!\\d)|${SPACE.source}\\d+)*`;
/** Digits with the letters or the minus sign before them. A dash after a word or a digit is no minus sign. */
const DIGIT_RUN = new RegExp(`(?<![A-Za-z\\d])(?:([A-Za-z]+)|([-−]\\p{Sc}?))?(${DIGITS})`, "gu");
/** Digits that follow any other letters belong to a code, such as `A1250`. */
const CURRENCY = /^(USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|Rs|Rp|kr)$/;

const MYRIADS: Record<string, number> = { 万: 1e4, 萬: 1e4, 만: 1e4, 億: 1e8, 亿: 1e8, 억: 1e8 };
const MYRIAD_PART = /(\d+(?:,\d{3})*(?:\.\d+)?)([千천]?)([万萬만億亿억]?)/g;
const MYRIAD_NUMBER = /(?<![\d.,])(?:\d[\d.,]*[千천]?[万萬만億亿억])+(?:\d+(?:,\d{3})*[千천]?)?/g;

/** The numbers written in a text. */
export function numbersIn(written: string): number[] {
  const text = withAsciiDigits(written).replace(MYRIAD_NUMBER, myriadValue);
  return [...text.matchAll(DIGIT_RUN)].flatMap(({ 0: run, 1: letters, 2: minus, 3: digits = "", index }) => {
    const words = digits.split(SPACE);
    const isCode = letters !== undefined && !CURRENCY.test(letters);
    // The end of a code, a time or a date does not start a number that is grouped with spaces.
    const standsAlone = isCode || /\d[:/]$/.test(text.slice(Math.max(0, index - 2), index));
    const numbers = standsAlone
      ? [...words.slice(isCode ? 1 : 0, 1), ...joinGroups(words.slice(1))]
      : joinGroups(words);
    const isEuros = /^\s?€(?!\/)/.test(text.slice(index + run.length, index + run.length + 3));
    return numbers.flatMap((number, position) =>
      read(number, isEuros && position === numbers.length - 1).map((value) =>
        minus && position === 0 ? -value : value,
      ),
    );
  });
}

/** Writes the digits and separators of every script in ASCII. Unlike NFKC, it leaves `m²` and `½` alone. */
function withAsciiDigits(text: string): string {
  return (
    text
      // After other digits, a full-width comma is the one of a Chinese sentence.
      .replace(/(?<=[０-９])，(?=[０-９])/g, ",")
      .replace(/[－．Ａ-Ｚａ-ｚ]/g, (character) => character.normalize("NFKC"))
      .replaceAll("\u066b", ".")
      .replaceAll("\u066c", "'")
      .replace(/[^\P{Nd}0-9]/gu, digitValue)
  );
}

/** Unicode gives each script's digits ten consecutive code points, from 0 to 9. */
function digitValue(digit: string): string {
  const codePoint = digit.codePointAt(0) ?? 0;
  let digitsBefore = 0;
  while (/\p{Nd}/u.test(String.fromCodePoint(codePoint - digitsBefore - 1))) digitsBefore++;
  return String(digitsBefore % 10);
}

/** Chinese, Japanese and Korean count in ten thousands: `3万5000` is 35000. */
function myriadValue(written: string): string {
  let sum = 0;
  for (const [, digits = "", thousand, unit = ""] of written.matchAll(MYRIAD_PART))
    sum += Number(digits.replaceAll(",", "")) * (thousand ? 1000 : 1) * (MYRIADS[unit] ?? 1);
  return String(Math.round(sum));
}

/** Of digits that spaces keep apart, joins those that are one number: `1 250`, but not `2 50` or `555 123 4567`. */
function joinGroups(words: string[]): string[] {
  const numbers: string[][] = [];
  for (const word of words) {
    const last = numbers.at(-1) ?? [];
    const isOpen = /^[1-9]\d{0,2}$/.test(last[0] ?? "") && /^\d+$/.test(last.at(-1) ?? "");
    if (isOpen && /^\d{3}([.,]\d+)?$/.test(word)) last.push(word);
    else {
      const isPhoneNumber = isOpen && /^\d{4}$/.test(word);
      if (isPhoneNumber) for (const group of last.splice(1)) numbers.push([group]);
      numbers.push([word]);
    }
  }
  return numbers.map((groups) => groups.join("'"));
}

function read(digits: string, isEuros: boolean): number[] {
  // With its thousands set apart by another mark, a point and a comma both start the decimals.
  if (/^[\d'’ʼ]+([.,]\d+)?$/.test(digits) && /['’ʼ]|^0,/.test(digits))
    return [Number(digits.replace(/['’ʼ]/g, "").replace(",", "."))];
  // Those who write the euro sign last set thousands apart with a point.
  if (isEuros && /^[1-9]\d{0,2}\.\d{3}$/.test(digits)) return [Number(digits.replace(".", ""))];
  const hasDecimalPoint = /^(\d{1,3}(,\d{2,3})*,\d{3}|\d*)(\.\d+)?$/.test(digits);
  if (hasDecimalPoint) return [Number(digits.replaceAll(",", ""))];
  const hasDecimalComma = /^(\d{1,3}(\.\d{3})+(,\d+)?|\d+,\d{1,2})$/.test(digits);
  if (hasDecimalComma) return [Number(digits.replaceAll(".", "").replace(",", "."))];
  // A list with no spaces, as in "1,2,3". A date or a version has too many points to be a number.
  return digits
    .split(",")
    .map((item) => Number(item.replace(/['’ʼ]/g, "")))
    .filter(Number.isFinite);
}
