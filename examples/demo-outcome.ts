/** What came of a tool call, as a demo script needs to know it. A real model reads the text itself. */
export type Outcome<T> = { ran: true; value: T; edited: boolean } | { ran: false; explanation: string };

const EDIT_NOTICE = /^A reviewer edited this call before it ran\..*\n\n/;

export const withoutEditNotice = (result: string): string => result.replace(EDIT_NOTICE, "");

export function whyNot(text: string): string {
  if (text.startsWith("Error: ")) return `It failed: ${text.slice("Error: ".length)}`;
  if (text.startsWith("This call expired")) return "The request expired before anyone approved it.";
  if (text.startsWith("This call was cancelled")) return "The request was cancelled.";
  if (!text.startsWith("A reviewer rejected")) return `The reviewer answered: ${text}`;
  const reason = /Reason: (.*)/s.exec(text)?.[1];
  return reason ? `A reviewer rejected it: ${reason}` : "A reviewer rejected it.";
}

/** For a tool that answers with a JSON object that has `key`. Any other text means that it did not run. */
export function readOutcome<T extends object>(result: string, key: keyof T): Outcome<T> {
  const text = withoutEditNotice(result);
  try {
    const value = JSON.parse(text);
    if (key in value) return { ran: true, value, edited: text !== result };
  } catch {
    // Not the tool's own answer.
  }
  return { ran: false, explanation: whyNot(text) };
}
