/** "$180" or "$11.52". */
export function dollars(amount: number): string {
  const trailingZeroDisplay = "stripIfInteger";
  return amount.toLocaleString("en-US", { style: "currency", currency: "USD", trailingZeroDisplay });
}
