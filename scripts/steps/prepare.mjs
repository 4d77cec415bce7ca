import { buildCommand, buildWebApp, generateClient } from "./build-steps.mjs";
import { install } from "./install.mjs";

/**
 * Installs and builds whatever is missing or stale.
 * @param {{ webApp: boolean }} options
 * @returns {Promise<void>}
 */
export async function prepare({ webApp }) {
  await install();
  await generateClient();
  await buildCommand();
  if (webApp) await buildWebApp();
}
