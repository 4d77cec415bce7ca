import { type Command, forEachChild, parse, type Redirect, type SyntaxNode } from "unbash";
import { distinct, type Host, hostsIn } from "./hosts";
import { inOrder, type Mark, TOO_LONG } from "./mark";
import {
  INTERPRETERS,
  marksOfProgram,
  NETWORK,
  RUNNERS,
  SHELLS,
  UNSEEN_CODE,
  WRAPPERS,
} from "./shell-programs";

/** `joint` is what leads to it, such as `|` or `&&`. `depth` counts the commands that it is inside. */
export type ShellCommand = { text: string; joint: string; depth: number; marks: Mark[] };

/** `hosts` are read once the shell has removed its quotes. */
export type ShellReading = { commands: ShellCommand[]; hosts: Host[]; marks: Mark[] };

/** A script that is handed to another shell is read again, and counts again. */
const MAX_CHARACTERS = 150_000;
/** The parser may read to the end once for each bracket or here-document that is left open. */
const MAX_RESCANS = 10_000_000;
const MAX_DEPTH = 8;
const MAX_WORDS = 100_000;

const UNPARSED: Mark = { kind: "unread", label: "Shell could not be parsed" };
const COMPUTED: Mark = { kind: "unread", label: "Command is known only when it runs" };
const FED: Mark = { kind: "unread", label: "Runs its input as code" };

/** `fixed` is false if the shell would expand it into something else. */
type Arg = { value: string; fixed: boolean };

const LITERAL = /^(Word|Literal|SingleQuoted|DoubleQuoted|AnsiCQuoted|Assignment)$/;

function isFixed(node: SyntaxNode): boolean {
  let fixed = LITERAL.test(node.type);
  forEachChild(node, (child) => {
    fixed &&= isFixed(child);
  });
  return fixed;
}

const wordsOf = ({ name, args }: Command): Arg[] =>
  [...(name ? [name] : []), ...args].map((arg) => ({
    value: arg.type === "Word" ? arg.value : arg.text,
    fixed: isFixed(arg),
  }));

const programOf = ({ value }: Arg): string => value.slice(value.lastIndexOf("/") + 1);

/** Wrappers' options differ, so each word that could be the program is taken to be it. */
function programsAt(words: Arg[]): number[] {
  const starts: number[] = [];
  let operands = 0;
  for (const [index, word] of words.entries()) {
    if (index > 0 && /^(-|\w+=|[\d.]+[smhd]?$|\{\}$)/.test(word.value)) continue;
    starts.push(index);
    const program = programOf(word);
    if (WRAPPERS.test(program)) operands = /^(chroot|flock)$/.test(program) ? 1 : 0;
    else if (!words[index - 1]?.value.startsWith("-") && operands-- <= 0) break;
  }
  return starts;
}

/** The arguments that a program hands to a shell. */
function scriptsOf(program: string, args: Arg[]): Arg[] {
  const joined = (words: Arg[]): Arg[] =>
    words.length > 0
      ? [{ value: words.map(({ value }) => value).join(" "), fixed: words.every(({ fixed }) => fixed) }]
      : [];
  const after = (flag: RegExp): Arg[] => {
    const index = args.findIndex(({ value }) => flag.test(value));
    return index < 0 ? [] : args.slice(index + 1).filter(({ value }) => !/^[-+]/.test(value));
  };
  if (SHELLS.test(program))
    return after(/^-[a-zA-Z]*c[a-zA-Z]*$/)
      .filter(({ value }) => value !== "pipefail")
      .slice(0, 1);
  if (/^(su|runuser|flock|script|env)$/.test(program))
    return after(/^(-[a-z]*[cS]|--command|--split-string)$/).slice(0, 1);
  if (program === "eval") return joined(args);
  if (program === "trap") return args.slice(0, 1);
  if (program === "alias")
    return args.map((arg) => ({ ...arg, value: arg.value.replace(/^[^=]*=['"]?|['"]$/g, "") }));
  if (program === "watch" || program === "parallel") return args.filter(({ value }) => /\s/.test(value));
  if (program !== "ssh") return [];
  const takesValue = /^-[bcDEeFIiJLlmOopQRSWw]$/;
  const host = args.findIndex(
    ({ value }, i) => !value.startsWith("-") && !takesValue.test(args[i - 1]?.value ?? ""),
  );
  return joined(args.slice(host + 1));
}

/** What follows each `-exec` of a `find`. */
function executedBy(args: Arg[]): Arg[][] {
  const commands: Arg[][] = [];
  let current: Arg[] | undefined;
  for (const arg of args) {
    if (current && !/^[;+]$/.test(arg.value)) current.push(arg);
    else current = /^-(exec|ok)(dir)?$/.test(arg.value) ? [] : undefined;
    if (current?.length === 0) commands.push(current);
  }
  return commands;
}

/** Whether it takes its code from its input, or from a file that another command makes. */
function runsInput(program: string, args: Arg[]): boolean {
  if (program === "ssh") return !args.some(({ value }) => /^-[a-zA-Z]*[NVGOW]/.test(value));
  if (!SHELLS.test(program) && !INTERPRETERS.test(program) && !/^(source|\.)$/.test(program)) return false;
  if (args.some(({ value }) => /^(--version|--help|-[vV])$/.test(value)) && args.length === 1) return false;
  if (SHELLS.test(program) && args.some(({ value }) => /^-[a-z]*s[a-z]*$/.test(value))) return true;
  const file = args.find(({ value }, i) => !/^-./.test(value) && !/^-\w*o$/.test(args[i - 1]?.value ?? ""));
  return !file || /^(-$|\/dev\/|\/proc\/|<\()/.test(file.value);
}

function marksOfRedirect({ operator, target }: Redirect): Mark[] {
  const file = target?.value ?? "";
  if (/^\/dev\/(tcp|udp)\//.test(file)) return [NETWORK];
  const isHarmless =
    /^\/dev\/(null|stdout|stderr)$/.test(file) || (operator === ">&" && /^(\d+-?|-)$/.test(file));
  if (!operator.includes(">") || isHarmless) return [];
  return [{ kind: "writes", label: `${operator.endsWith(">>") ? "Appends to" : "Overwrites"} ${file}` }];
}

type Place = { source: string; joint: string; depth: number; owner?: ShellCommand };

/** Reads Bash. Commands inside `$(…)`, `sh -c` and the like follow the one that holds them. */
export function readShell(script: string): ShellReading {
  const commands: ShellCommand[] = [];
  const marks: Mark[] = [];
  const words: string[] = [];
  const left = { characters: MAX_CHARACTERS, words: MAX_WORDS };

  function read(source: string, joint: string, depth: number): void {
    left.characters -= source.length;
    const openings = source.match(/[({[]|<</g)?.length ?? 0;
    if (left.characters < 0 || openings * source.length > MAX_RESCANS) marks.push(TOO_LONG);
    else visit(parse(source), { source, joint, depth });
  }

  function run(line: Arg[], command: ShellCommand): void {
    words.push(line.map(({ value }) => value).join(" "));
    for (const start of programsAt(line)) {
      left.words -= line.reduce((sum, { value }) => sum + 1 + value.length / 20, 0);
      if (left.words < 0) {
        marks.push(TOO_LONG);
        return;
      }
      const [name, ...args] = line.slice(start) as [Arg, ...Arg[]];
      const program = programOf(name);
      const scripts = scriptsOf(program, args);
      const found = marksOfProgram(
        program,
        args.map(({ value }) => value),
      );
      const isOptionValue = /^-[ugCnI]$/.test(line[start - 1]?.value ?? "");
      if ((!name.fixed && program !== "[" && !isOptionValue) || scripts.some(({ fixed }) => !fixed))
        found.push(COMPUTED);
      if (scripts.length === 0 && !found.includes(UNSEEN_CODE) && runsInput(program, args)) found.push(FED);
      command.marks.push(...found);
      for (const { value } of scripts) read(value, program, command.depth + 1);
      if (program === "find") for (const inner of executedBy(args)) run(inner, command);
      if (RUNNERS.test(program) && /^(run|exec)$/.test(args[0]?.value ?? ""))
        run([{ value: "exec", fixed: true }, ...args.slice(1)], command);
    }
  }

  function visit(node: SyntaxNode, place: Place): void {
    if (place.depth > MAX_DEPTH) {
      marks.push(TOO_LONG);
      return;
    }
    let inner = place;
    if (node.type === "Script") {
      if (node.errors?.length) marks.push(UNPARSED);
      if (node.shebang && !/\b(ba|da|a)?sh\b/.test(node.shebang)) marks.push(UNSEEN_CODE);
      inner = { ...place, source: node.source ?? place.source, owner: undefined };
    } else if (node.type === "Command" || (node.type === "Redirect" && !place.owner)) {
      const command = {
        text: place.source.slice(node.pos, node.end),
        joint: place.joint,
        depth: place.depth,
        marks: [],
      };
      commands.push(command);
      if (node.type === "Command") run(wordsOf(node), command);
      inner = { ...place, owner: command };
    } else if (/^(CommandExpansion|ArithmeticCommandExpansion|ProcessSubstitution)$/.test(node.type)) {
      if ("script" in node && !node.script) marks.push(UNPARSED);
      inner = { ...place, joint: "$( )", depth: place.depth + 1 };
    }
    if (node.type === "Redirect") inner.owner?.marks.push(...marksOfRedirect(node));
    const joined: readonly SyntaxNode[] = "operators" in node ? node.commands : [];
    let count = 0;
    forEachChild(node, (child) => {
      const isNext = "operators" in node && joined[count] === child && count++ > 0;
      visit(child, isNext ? { ...inner, joint: node.operators[count - 2] ?? "" } : inner);
    });
  }

  try {
    read(script, "", 0);
  } catch {
    // Nesting can be deeper than the stack.
    marks.push(UNPARSED);
  }
  const spoken = hostsIn(words.join("\n"));
  // Where quotes break up a URL, the start of it as written would name the wrong host.
  const written = hostsIn(script.replace(/["']/g, ""));
  const hosts = distinct([...spoken, ...written]);
  return {
    hosts,
    commands: commands.map((command) => ({ ...command, marks: inOrder(command.marks) })),
    marks: inOrder([...[...commands, ...hosts].flatMap((one) => one.marks), ...marks]),
  };
}
