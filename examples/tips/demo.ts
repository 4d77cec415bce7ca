import type { DemoScript } from "countersign";
import { readOutcome } from "../demo-outcome";
import { dollars } from "../dollars";

type Sums = { bill: number; percent: number; tip: number; total: number; people?: number; each?: number };

const HELP = 'I can work out a tip or split a bill. Try "Split a $64 bill between 4 people with an 18% tip."';
const NUMBERS = "zero one two three four five six seven eight nine ten".split(" ");

function numberIn(message: string, pattern: RegExp): number | undefined {
  const found = pattern.exec(message.toLowerCase())?.slice(1).find(Boolean);
  if (found === undefined) return;
  return NUMBERS.includes(found) ? NUMBERS.indexOf(found) : Number(found.replaceAll(",", "")) || 0;
}

/** Stands in for the model when none is set. A real agent needs none of this file. */
export const demo: DemoScript = ({ message, calls: [call] }) => {
  if (!call) {
    const bill = numberIn(message, /\$\s?(\d[\d,]*(?:\.\d+)?)|(\d[\d,]*(?:\.\d+)?) dollars/);
    if (!bill) return { text: HELP };
    const percent = numberIn(message, /(\d+(?:\.\d+)?) ?(?:%|percent)/) ?? 18;
    const people = numberIn(message, /(\w+) (?:people|ways|friends|of us)|(?:between|among) (\w+)/);
    const toolCall = people
      ? { name: "split_bill", args: { bill, percent, people } }
      : { name: "calc_tip", args: { bill, percent } };
    return { toolCalls: [toolCall] };
  }
  const outcome = readOutcome<Sums>(call.result, "tip");
  if (!outcome.ran) return { text: `I did not work that out. ${outcome.explanation}` };
  const { bill, percent, tip, total, people, each } = outcome.value;
  const shares = each === undefined ? "" : ` Split between ${people}, that is ${dollars(each)} each.`;
  return {
    text: `At ${percent}%, the tip on ${dollars(bill)} is ${dollars(tip)}, for a total of ${dollars(total)}.${shares}`,
  };
};
