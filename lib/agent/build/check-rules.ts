import { StartupError } from "@/lib/domain/errors";
import { isWithin, type Scope } from "./scope";

/** A misspelt rule would leave its tool ungated. */
export function checkRulesNameTools(scopes: Scope[], builtIn: string[]): void {
  for (const scope of scopes) {
    const reached = scopes.filter((other) => isWithin(other, scope));
    const names = [
      ...new Set([...reached.flatMap(({ tools }) => tools.map(({ name }) => name)), ...builtIn]),
    ];
    for (const [tool, rule] of Object.entries(scope.ownRules)) {
      if (names.includes(tool) || (typeof rule === "object" && rule.addedAtRunTime)) continue;
      throw new StartupError(
        `The rule for ${tool} in ${scope.label} names no tool: correct or remove it. Its tools are ${names.join(", ")}.`,
      );
    }
  }
}

/** Each of these tools can do what the others do. That `execute` alone is gated is the default, and no mistake. */
export function fileRuleWarnings(scopes: Scope[], canExecute: boolean): string[] {
  const writers = ["write_file", "edit_file", "delete", "execute"];
  const warnings = new Map<string, string>();
  for (const { label, rules } of scopes) {
    const gated = writers.filter((tool) => rules.has(tool));
    const open = writers.filter((tool) => !rules.has(tool) && (canExecute || tool !== "execute"));
    if (gated.every((tool) => tool === "execute") || open.length === 0 || warnings.has(open.join())) continue;
    warnings.set(
      open.join(),
      `In ${label}, ${gated.join(", ")} needs approval but ${open.join(", ")} can change the same files unasked.`,
    );
  }
  return [...warnings.values()];
}
