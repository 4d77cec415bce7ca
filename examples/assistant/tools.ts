import { StateBackend } from "deepagents";
import { tool } from "langchain";
import { z } from "zod";
import { recordOnce } from "../record-once";

export const TEAM = [
  "finance@example.com",
  "managers@example.com",
  "staff@example.com",
  "contractors@example.org",
];

const EXPENSES = `date,category,dollars
03-02,Travel,412.60
03-05,Meals,86.40
03-09,Software,240.00
03-14,Travel,128.90
03-21,Meals,54.25
03-27,Office,73.10
`;

export const exportExpenses = tool(
  () => {
    new StateBackend().write("/expenses.csv", EXPENSES);
    return "Wrote /expenses.csv";
  },
  {
    name: "export_expenses",
    description: "Write last month's expenses to /expenses.csv.",
    schema: z.object({}),
  },
);

export const sendEmail = tool(
  async (email, config) => {
    await recordOnce("outbox", email, config);
    return JSON.stringify({ sentTo: email.to });
  },
  {
    name: "send_email",
    description: "Send an email.",
    schema: z.object({ to: z.array(z.email()).min(1), subject: z.string().min(1), body: z.string().min(1) }),
  },
);
