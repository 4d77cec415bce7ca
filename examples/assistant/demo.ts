// These scripts stand in for the model when none is set. A real agent needs none of this file.
import type { DemoReply, DemoScript, DemoTurn } from "countersign";
import { readOutcome, whyNot, withoutEditNotice } from "../demo-outcome";
import { TEAM } from "./tools";

type Sent = { sentTo: string[] };

const HELP =
  "I can write the expense report, email the team, remember something about you, read a file that you " +
  "attach, or run a command: for example, “Run `seq 5 | tac`”.";

const MEMORY = "/memories/AGENTS.md";
const SKILL = "/skills/expense-report/SKILL.md";
const REPORT = "/reports/expenses.md";

const call = (name: string, args: Record<string, unknown> = {}) => ({ name, args });
const read = (file_path: string) => call("read_file", { file_path });
const resultOf = ({ calls }: DemoTurn, name: string) => calls.findLast((one) => one.name === name)?.result;
const fenced = (text: string, language = ""): string => `\`\`\`\`${language}\n${text.trim()}\n\`\`\`\``;

/** The text in a result of `read_file`, which follows a header. Undefined if nothing was read. */
const contentOf = (result: string): string | undefined => /^@@ [^\n]* @@\n(.*)/ms.exec(result)?.[1];

function emailOutcome(result: string): string {
  const outcome = readOutcome<Sent>(result, "sentTo");
  if (!outcome.ran) return `The email was not sent. ${outcome.explanation}`;
  const changed = outcome.edited ? "A reviewer changed the email before approving it. " : "";
  return `${changed}It went to ${outcome.value.sentTo.map((to) => `\`${to}\``).join(", ")}.`;
}

const recipientsIn = (message: string): string[] => message.match(/[\w.+-]{1,64}@[\w-]+(\.[\w-]+)+/g) ?? TEAM;

function report(turn: DemoTurn): DemoReply {
  const wantsEmail = /\b(e-?mail|send)\b/i.test(turn.message);
  const steps = ["Export the expenses", "Total them by category", "Write the report", "Email it"].slice(
    0,
    wantsEmail ? 4 : 3,
  );
  const todos = (done: number) =>
    call("write_todos", {
      todos: steps.map((content, i) => ({
        content,
        status: i < done ? "completed" : i === done ? "in_progress" : "pending",
      })),
    });
  const [skill, ran, filed, sent] = ["read_file", "execute", "task", "send_email"].map((name) =>
    resultOf(turn, name),
  );

  if (skill === undefined)
    return { text: "I have a skill for this.", toolCalls: [todos(0), read(SKILL), call("export_expenses")] };
  const command = /awk .*/.exec(skill)?.[0];
  if (ran === undefined) return { toolCalls: [todos(1), call("execute", { command })] };
  if (!ran.includes("[Command succeeded")) return { text: `I could not total the expenses. ${whyNot(ran)}` };
  const description = `Read /totals.csv and write it as a Markdown table in ${REPORT}`;
  if (filed === undefined)
    return { toolCalls: [todos(2), call("task", { subagent_type: "file-manager", description })] };
  if (!filed.startsWith("I wrote")) return { text: filed };

  const totals = [...withoutEditNotice(ran).matchAll(/^(.+),([\d.]+)$/gm)]
    .map(([, name, sum]) => `- ${name}: $${sum}`)
    .join("\n");
  if (wantsEmail && sent === undefined) {
    const email = {
      to: recipientsIn(turn.message),
      subject: "Expense report",
      body: `Last month's expenses:\n\n${totals}`,
    };
    return { toolCalls: [todos(3), call("send_email", email)] };
  }
  const isDone = sent === undefined || readOutcome<Sent>(sent, "sentTo").ran;
  if (isDone && turn.calls.at(-1)?.name !== "write_todos") return { toolCalls: [todos(steps.length)] };
  return {
    text: `The report is in \`${REPORT}\`.\n\n${totals}\n\n${sent === undefined ? "" : emailOutcome(sent)}`.trim(),
  };
}

function email(turn: DemoTurn): DemoReply {
  const sent = resultOf(turn, "send_email");
  if (sent !== undefined) return { text: emailOutcome(sent) };
  const news = /\b(?:that|saying|about) (.+)/is.exec(turn.message)?.[1] ?? turn.message;
  const body = news.charAt(0).toUpperCase() + news.slice(1);
  const subject = body.replace(/[.\n].*/s, "").slice(0, 60) || "A note";
  return { toolCalls: [call("send_email", { to: recipientsIn(turn.message), subject, body })] };
}

function remember(turn: DemoTurn): DemoReply {
  const [known, saved] = [resultOf(turn, "read_file"), resultOf(turn, "write_file")];
  if (known === undefined) return { toolCalls: [read(MEMORY)] };
  const notes = contentOf(known)?.trim();
  const fact = /^(?:please )?remember:? (?:that )?(.+)/is.exec(turn.message)?.[1];
  if (!fact) return { text: notes ? `This is what you have told me:\n\n${notes}` : "Nothing yet." };
  const content = `${notes ?? ""}\n- ${fact}\n`.trimStart();
  if (saved === undefined) return { toolCalls: [call("write_file", { file_path: MEMORY, content })] };
  if (saved.startsWith("Error")) return { text: whyNot(saved) };
  return { text: "I will remember that. You can read or delete it on the Memory page." };
}

function runCommand(turn: DemoTurn, command: string): DemoReply {
  const result = resultOf(turn, "execute");
  if (result === undefined) return { toolCalls: [call("execute", { command })] };
  return { text: result.includes("[Command ") ? fenced(result) : `It did not run. ${whyNot(result)}` };
}

function showFiles({ calls }: DemoTurn, paths: string[]): DemoReply {
  if (calls.length === 0) return { toolCalls: paths.map(read) };
  const parts = calls.map(({ args, result }) => {
    const start = contentOf(result)?.split("\n", 10).join("\n");
    const extension = /\.(\w+)$/.exec(`${args.file_path}`)?.[1];
    return `\`${args.file_path}\` ${start ? `begins:\n\n${fenced(start, extension)}` : "has no text that I can read."}`;
  });
  return { text: parts.join("\n\n") };
}

export const demo: DemoScript = (turn) => {
  const { message } = turn;
  const command = /\brun:? `([^`]+)`/i.exec(message)?.[1];
  const attached = message.match(/(?<=^\[Attached: ).*(?=\]$)/gm);
  if (command) return runCommand(turn, command);
  if (attached) return showFiles(turn, attached);
  if (/\b(remember|know about me)\b/i.test(message)) return remember(turn);
  if (/\b(expenses?|report)\b/i.test(message)) return report(turn);
  if (/\be-?mail\b/i.test(message)) return email(turn);
  return { text: HELP };
};

export const fileManagerDemo: DemoScript = (turn) => {
  const [source = "", target] = turn.message.match(/\/[\w/.-]+\w/g) ?? [];
  const [found, saved] = [resultOf(turn, "read_file"), resultOf(turn, "write_file")];
  if (found === undefined) return { toolCalls: [read(source)] };
  const rows = contentOf(found)?.trim().split("\n");
  if (!rows) return { text: `I could not read ${source}. ${whyNot(found)}` };
  const table = ["Category,Dollars", "---,--:", ...rows]
    .map((row) => `| ${row.replaceAll(",", " | ")} |\n`)
    .join("");
  if (saved === undefined)
    return { toolCalls: [call("write_file", { file_path: target, content: `# Expenses\n\n${table}` })] };
  const written = /Successfully wrote to '(.*)'/.exec(saved)?.[1];
  return { text: written ? `I wrote ${written}.` : `I could not write ${target}. ${whyNot(saved)}` };
};
