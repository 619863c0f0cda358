/** What redaction leaves. A longer run of stars is somebody's own, as in a masked card number. */
const MARK = /(?<!\*)\*{3}(?!\*)/;

/** Whether redaction took something out of this data. */
export function hidesSecret(data: unknown): boolean {
  return MARK.test(JSON.stringify(data) ?? "");
}

/** A scenario says and checks the mark itself, which its author has to know. */
export function secretNotes(scenarios: { scenario: string }[]): string[] {
  const names = scenarios.filter(hidesSecret).map(({ scenario }) => scenario);
  if (names.length === 0) return [];
  return [
    `In ${names.join(", ")}, *** stands for a value that the config treats as a secret. It is sent and checked as three stars, so put back what is no secret.`,
  ];
}
