/**
 * A value shared by the whole process. The launcher, route handlers and server actions each load their own
 * copy of a module, so a module-level variable would not be.
 */
export function processWide<T>(name: string): {
  get(): T;
  set(value: T): void;
  getOrCreate(create: () => T): T;
} {
  const key = Symbol.for(`countersign.${name}`);
  const holder = globalThis as { [key: symbol]: T | undefined };
  return {
    get() {
      const value = holder[key];
      if (value === undefined) throw new Error(`There is no ${name} yet. Start the app with its launcher.`);
      return value;
    },
    set(value) {
      holder[key] = value;
    },
    getOrCreate(create) {
      holder[key] ??= create();
      return holder[key];
    },
  };
}
