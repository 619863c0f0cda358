import { understand } from "./understand.mjs";

const MAX_WIND_KNOTS = Number(process.env.MAX_WIND_KNOTS || 15);
const MAX_KAYAKS = 6;
const PRICE = 35;

const spoken = (date) =>
  new Date(date).toLocaleDateString("en-US", { weekday: "long", month: "long", day: "numeric", timeZone: "UTC" });

/** Answers one message, and keeps what it has learned in `booking`. */
export function respond(booking, message, today, callTool) {
  const { date, kayaks, name, agrees, declines, wantsPerson } = understand(message, today);
  const answersOffer = booking.offered && !date && !kayaks && !name;
  booking.offered = false;
  booking.date = date ?? booking.date;
  booking.kayaks = kayaks ?? booking.kayaks;
  booking.name = name ?? booking.name;

  if (wantsPerson) {
    callTool("transfer", { team: "front_desk" });
    return "Of course. I'm passing you to the front desk.";
  }
  if (booking.kayaks > MAX_KAYAKS) {
    callTool("transfer", { team: "groups" });
    return "A party that size goes out with a guide, so I'm passing you to our groups team.";
  }
  if (answersOffer && (agrees || declines)) {
    const reply = agrees ? reserve(booking, callTool) : "No problem, nothing is booked.";
    booking.date = booking.kayaks = undefined;
    return reply;
  }
  if (!booking.date) return "Which day would you like to go out?";
  if (!booking.kayaks) return "How many kayaks do you need?";
  return objection(booking, callTool) ?? offer(booking);
}

function objection({ date, kayaks }, callTool) {
  const { result, error } = callTool("check_conditions", { date });
  if (error) return `I can't get the forecast for ${spoken(date)}, and I can't book without it. Would another day do?`;
  if (result.wind_knots > MAX_WIND_KNOTS) {
    return `${spoken(date)} is too windy to go out, at ${result.wind_knots} knots. Would another day do?`;
  }
  if (result.kayaks_free < kayaks) return `We have only ${result.kayaks_free} left that day. Would another day do?`;
}

function offer(booking) {
  const { date, kayaks, name } = booking;
  if (!name) return "The forecast is fine. What name shall I put it under?";
  booking.offered = true;
  const boats = kayaks === 1 ? "1 kayak" : `${kayaks} kayaks`;
  return `That's ${boats} on ${spoken(date)} for ${name}, $${kayaks * PRICE} in all. Shall I book it?`;
}

function reserve({ name, date, kayaks }, callTool) {
  const { result } = callTool("reserve_kayaks", { name, date, kayaks });
  return `You're booked. Your reference is ${result.reference}.`;
}
