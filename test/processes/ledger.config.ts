import { openLedger } from "./ledger";
import { ledgerAgent } from "./ledger-agent";

export default { agents: { test: ledgerAgent(openLedger(process.env.LEDGER)) } };
