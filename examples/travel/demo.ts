import type { DemoReply, DemoScript, DemoTurn } from "countersign";
import { readOutcome } from "../demo-outcome";
import { dollars } from "../dollars";
import { CITIES, type City, type Currency, HOTELS, type Hotel } from "./catalogue";

type Calls = NonNullable<DemoReply["toolCalls"]>;
type Booking = { hotel: string; checkIn: string; nights: number; dollars: number; confirmation: string };

const HELP =
  `I know ${CITIES.join(", ")}. Ask me for their hotels or weather, to convert dollars, or for a booking: ` +
  'for example, "Book the best hotel in Lisbon for 2 nights."';

const DAY_MS = 86_400_000;
const NUMBERS = ["one", "two", "three", "four", "five", "six", "seven"];
const CURRENCY_WORDS: [RegExp, Currency][] = [
  [/\b(yen|jpy)\b/i, "JPY"],
  [/\b(euros?|eur)\b/i, "EUR"],
  [/\b(australian|aud)\b/i, "AUD"],
];

const mentions = (message: string, name: string): boolean =>
  message.toLowerCase().includes(name.toLowerCase());

/** In the order in which the message names them, or one of their hotels. */
function citiesIn(message: string): City[] {
  const named =
    message.match(new RegExp([...CITIES, ...HOTELS.map(({ name }) => name)].join("|"), "gi")) ?? [];
  const cities = named.flatMap(
    (text) => HOTELS.find(({ name, city }) => mentions(text, name) || mentions(text, city))?.city ?? [],
  );
  return [...new Set(cities)];
}

/** A month from now, unless the message has a date such as 2030-04-03, 3 April or April 3, 2030. */
function startIn(message: string): number {
  const iso = Date.parse(/\d{4}-\d\d-\d\d/.exec(message)?.[0] ?? "");
  if (iso) return iso;
  const month = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*";
  const [, day, year] =
    new RegExp(`\\b(\\d\\d? ${month}|${month} \\d\\d?\\b),? ?(\\d{4})?`, "i").exec(message) ?? [];
  const thisYear = new Date().getUTCFullYear();
  const dates = day ? [thisYear, thisYear + 1].map((each) => Date.parse(`${day} ${year ?? each} UTC`)) : [];
  return dates.find((date) => date && (year || date > Date.now())) ?? Date.now() + 30 * DAY_MS;
}

function lookUps(message: string, cities: City[]): Calls {
  const asksWeather = /weather|rain|warm|cold/i.test(message);
  const amount = Number(
    /\$\s?([\d,.]*\d)|([\d,.]*\d) ?(?:dollars|usd)/i.exec(message)?.slice(1).join("").replaceAll(",", ""),
  );
  const currencies = amount > 0 ? CURRENCY_WORDS.filter(([words]) => words.test(message)) : [];
  const asksHotels = /hotel|book|stay|room/i.test(message) || (!asksWeather && currencies.length === 0);
  return [
    ...(asksHotels ? cities.map((city) => ({ name: "search_hotels", args: { city } })) : []),
    ...(asksWeather ? cities.map((city) => ({ name: "get_weather", args: { city } })) : []),
    ...currencies.map(([, to]) => ({ name: "convert_currency", args: { amount, from: "USD", to } })),
  ];
}

const cheapest = (hotels: Hotel[]) =>
  hotels.reduce((a, b) => (b.dollarsPerNight < a.dollarsPerNight ? b : a));
const best = (hotels: Hotel[]) => hotels.reduce((a, b) => (b.rating > a.rating ? b : a));

/** One stay after another, all proposed in one turn. */
function bookings(message: string, searches: Hotel[][]): Calls {
  const count = /(\w+)[ -]nights?\b/i.exec(message)?.[1]?.toLowerCase() ?? "";
  const nights = Number(count) || NUMBERS.indexOf(count) + 1 || 1;
  return searches.map((hotels, i) => {
    const named = hotels.find(({ name }) => mentions(message, name));
    const hotel = named ?? (/best|nicest|top/i.test(message) ? best : cheapest)(hotels);
    const checkIn = new Date(startIn(message) + i * Math.min(nights, 30) * DAY_MS).toISOString().slice(0, 10);
    return { name: "book_hotel", args: { hotel: hotel.name, checkIn, nights } };
  });
}

function describe({ name, args, result }: DemoTurn["calls"][number]): string {
  if (name === "book_hotel") {
    const outcome = readOutcome<Booking>(result, "confirmation");
    if (!outcome.ran) return `**${args.hotel}** is not booked. ${outcome.explanation}`;
    const { hotel, checkIn, nights, confirmation } = outcome.value;
    const stay = `${nights === 1 ? "1 night" : `${nights} nights`} from ${checkIn}`;
    const changed = outcome.edited ? " A reviewer changed it before approving." : "";
    return `**${hotel}** is booked for ${stay}, at ${dollars(outcome.value.dollars)}. Confirmation ${confirmation}.${changed}`;
  }
  if (!/^[[{]/.test(result)) return result;
  const found = JSON.parse(result);
  if (name === "get_weather") return `${found.city}: ${found.sky}, ${found.celsius} °C.`;
  if (name === "convert_currency")
    return `${dollars(found.amount)} is ${found.converted.toLocaleString("en")} ${found.to}.`;
  return `In ${args.city}, **${cheapest(found).name}** is the cheapest and **${best(found).name}** has the best rating.`;
}

/** Stands in for the model when none is set. A real agent needs none of this file. */
export const demo: DemoScript = ({ message, calls, earlier }) => {
  const wantsBooking = /\b(book|reserve)\b/i.test(message);
  if (calls.length === 0) {
    const followsUp = /\b(there|it|one|them)\b/i.test(message);
    const said = [...(followsUp ? earlier : []), { message }].map((exchange) => citiesIn(exchange.message));
    const toolCalls = lookUps(message, said.findLast((cities) => cities.length > 0) ?? []);
    return toolCalls.length > 0 ? { toolCalls } : { text: HELP };
  }
  const searches = calls.filter(({ name, result }) => name === "search_hotels" && result.startsWith("["));
  if (wantsBooking && searches.length > 0 && !calls.some(({ name }) => name === "book_hotel")) {
    const toolCalls = bookings(
      message,
      searches.map(({ result }) => JSON.parse(result)),
    );
    return {
      text: `I will ask a reviewer to approve ${toolCalls.length > 1 ? "these bookings" : "this booking"}.`,
      toolCalls,
    };
  }
  const lines = calls.filter((call) => !(wantsBooking && searches.includes(call))).map(describe);
  return { text: lines.map((line) => (lines.length > 1 ? `- ${line}` : line)).join("\n") };
};
