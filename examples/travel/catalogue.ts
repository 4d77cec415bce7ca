// Everything here is made up.

export const CITIES = ["Tokyo", "Kyoto", "Lisbon", "Sydney"] as const;
export type City = (typeof CITIES)[number];

export type Hotel = { name: string; city: City; rating: number; dollarsPerNight: number };

export const HOTELS: Hotel[] = [
  { name: "Paper Crane Inn", city: "Tokyo", rating: 4.1, dollarsPerNight: 95 },
  { name: "Canal Lantern Hotel", city: "Tokyo", rating: 4.4, dollarsPerNight: 170 },
  { name: "Ginkgo Tower", city: "Tokyo", rating: 4.8, dollarsPerNight: 340 },
  { name: "Moss Gate Guesthouse", city: "Kyoto", rating: 4.3, dollarsPerNight: 80 },
  { name: "Heron Bridge Ryokan", city: "Kyoto", rating: 4.9, dollarsPerNight: 290 },
  { name: "Blue Tile Rooms", city: "Lisbon", rating: 4.2, dollarsPerNight: 70 },
  { name: "Last Tram Hotel", city: "Lisbon", rating: 4.7, dollarsPerNight: 185 },
  { name: "Ferry Steps Lodge", city: "Sydney", rating: 4.0, dollarsPerNight: 120 },
  { name: "Jacaranda House", city: "Sydney", rating: 4.6, dollarsPerNight: 260 },
];

export const WEATHER: Record<City, { sky: string; celsius: number }> = {
  Tokyo: { sky: "clear", celsius: 18 },
  Kyoto: { sky: "light rain", celsius: 15 },
  Lisbon: { sky: "sunny", celsius: 23 },
  Sydney: { sky: "windy", celsius: 21 },
};

export const CURRENCIES = ["USD", "JPY", "EUR", "AUD"] as const;
export type Currency = (typeof CURRENCIES)[number];

export const PER_DOLLAR: Record<Currency, number> = { USD: 1, JPY: 150, EUR: 0.9, AUD: 1.5 };

export function findHotel(name: string): Hotel {
  const hotel = HOTELS.find((each) => each.name === name);
  if (!hotel) throw new Error(`There is no hotel called ${name}.`);
  return hotel;
}
