// @ts-check
"use strict";

const { execFile } = require("node:child_process");
const os = require("node:os");
const path = require("node:path");
const { promisify } = require("node:util");

const PROBE_TIMEOUT_MS = 10_000;

/**
 * It has no `transport`: stdio is the default, and naming it makes the client append `--stdio`.
 * @typedef {{ command: string, args: string[], options: { cwd: string } }} Launch
 */

/**
 * The settings are `unknown` because VS Code does not enforce their schema.
 * @param {unknown} forgePath
 * @param {unknown} flags
 * @param {string} cwd
 * @returns {Launch}
 */
function launch(forgePath, flags, cwd) {
  if (typeof forgePath !== "string") {
    throw new Error("The setting thermite.forgePath must be a string.");
  }
  if (!Array.isArray(flags) || !flags.every((flag) => typeof flag === "string")) {
    throw new Error('The setting thermite.arguments must be a list of strings, such as ["--budget 2"].');
  }
  const name = forgePath.trim().replace(/^~(?=[/\\])/, () => os.homedir()) || "forge";
  const command = path.basename(name) === name ? name : path.resolve(cwd, name);
  // A flag may share its entry with its value, which can hold spaces.
  const words = flags.flatMap((flag) => /^(-[\w-]+)\s+(.+)$/.exec(flag)?.slice(1) ?? flag);
  return { command, args: ["lsp", ...words], options: { cwd } };
}

/**
 * Throws a message that names the fix if the server cannot start. The client would only report a broken connection.
 * @param {Launch} server
 */
async function probe({ command, args, options }) {
  try {
    await promisify(execFile)(command, [...args, "--help"], { ...options, timeout: PROBE_TIMEOUT_MS });
  } catch (caught) {
    const error = /** @type {import("node:child_process").ExecFileException & { stderr?: string }} */ (caught);
    if (error.code === "ENOENT") {
      throw new Error(
        `"${command}" was not found. Run "cargo install --locked --path forge-cli" in Thermite's sources, ` +
          "or set thermite.forgePath to where forge is.",
      );
    }
    const reason = error.killed ? "it did not answer" : (error.stderr?.trim() || error.message).split("\n")[0];
    throw new Error(
      `"${[command, ...args].join(" ")}" cannot start (${reason}). Check that thermite.forgePath names ` +
        "Thermite's forge, and that each entry of thermite.arguments is one of its flags.",
    );
  }
}

module.exports = { launch, probe };
