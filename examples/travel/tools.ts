import { tool } from "langchain";
import { z } from "zod";
import { recordOnce } from "../record-once";
import { CITIES, CURRENCIES, findHotel, HOTELS, PER_DOLLAR, WEATHER } from "./catalogue";

const city = z.enum(CITIES);
const currency = z.enum(CURRENCIES);

// Chat shows a list of flat objects as a table.
export const searchHotels = tool(
  (args) => JSON.stringify(HOTELS.filter((hotel) => hotel.city === args.city)),
  {
    name: "search_hotels",
    description: "List a city's hotels, with their ratings and prices.",
    schema: z.object({ city }),
  },
);

export const getWeather = tool((args) => JSON.stringify({ city: args.city, ...WEATHER[args.city] }), {
  name: "get_weather",
  description: "Get a city's weather.",
  schema: z.object({ city }),
});

export const convertCurrency = tool(
  ({ amount, from, to }) => {
    const converted = Math.round((amount / PER_DOLLAR[from]) * PER_DOLLAR[to] * 100) / 100;
    return JSON.stringify({ amount, from, to, converted });
  },
  {
    name: "convert_currency",
    description: "Convert an amount from one currency to another.",
    schema: z.object({ amount: z.number().positive(), from: currency, to: currency }),
  },
);

export const bookHotel = tool(
  async (stay, config) => {
    const booking = { ...stay, dollars: findHotel(stay.hotel).dollarsPerNight * stay.nights };
    const id = await recordOnce("bookings", booking, config);
    return JSON.stringify({ ...booking, confirmation: id.slice(-6).toUpperCase() });
  },
  {
    name: "book_hotel",
    description: "Book one room in one hotel.",
    // The schema is also the reviewer's form: an enum becomes a menu.
    schema: z.object({
      hotel: z.enum(HOTELS.map(({ name }) => name)),
      checkIn: z.iso.date().describe("As YYYY-MM-DD"),
      nights: z.int().min(1).max(30),
    }),
  },
);
