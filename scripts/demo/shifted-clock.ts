/**
 * Sets this process's clock back, and gives a function that moves it. The embedded database runs in the same
 * process, so rows, checkpoints and the audit trail all agree on when things happened.
 */
export function shiftClock(): (minutesAgo: number) => void {
  const RealDate = Date;
  let behindMs = 0;
  const now = (): number => RealDate.now() - behindMs;
  globalThis.Date = new Proxy(RealDate, {
    construct: (target, args, newTarget) =>
      Reflect.construct(target, args.length > 0 ? args : [now()], newTarget),
    get: (target, key) => (key === "now" ? now : Reflect.get(target, key)),
  });
  return (minutesAgo) => {
    behindMs = minutesAgo * 60_000;
  };
}
