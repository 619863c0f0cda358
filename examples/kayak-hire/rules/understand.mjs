const WEEKDAYS = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];
const NUMBERS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];
const DAY_MS = 86_400_000;

function dateIn(text, today) {
  const weekday = WEEKDAYS.findIndex((day) => text.includes(day));
  const after = (days) => new Date(today.getTime() + days * DAY_MS).toISOString().slice(0, 10);
  if (weekday >= 0) return after((weekday - today.getUTCDay() + 7) % 7);
  if (text.includes("tomorrow")) return after(1);
  return text.includes("today") ? after(0) : undefined;
}

function kayaksIn(text) {
  const [, count] = text.match(/\b(\w+) kayaks?\b/) ?? text.match(/^(\w+)(?:,? please)?\W*$/) ?? [];
  return count === "a" ? 1 : Number(count) || NUMBERS.indexOf(count) + 1 || undefined;
}

/** What a message says. Whatever it does not mention is undefined. */
export function understand(message, today) {
  const text = message.toLowerCase();
  return {
    date: dateIn(text, today),
    kayaks: kayaksIn(text),
    name: message.match(/\b(?:[Nn]ame is|[Uu]nder|I'm|[Ii]t's) (\p{Lu}[\p{L}'-]+(?: \p{Lu}[\p{L}'-]+)*)/u)?.[1],
    agrees: /^(yes|yep|sure|ok|go ahead)\b/.test(text),
    declines: /^(no|never mind|cancel)\b/.test(text),
    wantsPerson: /\b(human|real person|speak to|talk to)\b/.test(text),
  };
}
