// Stand-ins for a forecast service and a booking system. On this coast it blows every Sunday.
const WIND_KNOTS_FROM_SUNDAY = [24, 9, 7, 8, 11, 5, 6];
const FLEET = 8;
let reservations = 0;

export const tools = {
  check_conditions({ date }) {
    const day = new Date(date).getUTCDay();
    if (day === 1) throw new Error("the forecast service is down for maintenance");
    return { wind_knots: WIND_KNOTS_FROM_SUNDAY[day], kayaks_free: FLEET };
  },
  reserve_kayaks: () => ({ reference: `SK-${1000 + ++reservations}` }),
  transfer: () => ({ queued: true }),
};
