/** What the desk knows, by the words that ask for it. */
const FACTS: [RegExp, string][] = [
  [/\b(open|closing time)/i, "We are open from 9 am to 6 pm, every day."],
  [/\b(where|find the shop|directions)/i, "The shop is at 4 Mill Lane."],
  [/\b(park)/i, "There is free parking behind the shop."],
  [/\b(postage|shipping)/i, "Postage is £4.95, whatever the size."],
  [/\b(arrive|how long)/i, "Orders arrive in three working days."],
  [/\b(abroad|overseas|international)/i, "We deliver only within the UK."],
  [/\b(return|send .* back)/i, "You can return anything within 30 days of delivery."],
  [/\b(refund|money back)/i, "A refund goes to your original card."],
  [/\b(pay|cheque)/i, "We take cards and bank transfers."],
  [/\b(gift)/i, "Gift cards last for two years."],
  [/\b(guarantee|warranty)/i, "Hardy plants have a five-year guarantee."],
  [/\b(dog|pupp)/i, "Dogs are welcome on a lead."],
  [/\b(caf|coffee|lunch)/i, "The café serves until 4 pm."],
  [/\b(wheelchair|steps|scooter)/i, "The whole site is step-free."],
  [/\b(peat|compost)/i, "All our compost is peat-free."],
  [/\b(pots)/i, "We recycle plastic pots at the front gate."],
  [/\b(trade|landscaper)/i, "Trade customers get 15% off."],
  [/\b(collect|pick .* up)/i, "You can collect an order after two hours."],
  [/\b(workshop|class|course)/i, "Workshops run on the first Saturday of the month."],
  [/\b(phone|call|ring you)/i, "Our number is 01632 960123."],
];

export function factAbout(question: string): string | undefined {
  return FACTS.find(([words]) => words.test(question))?.[1];
}
