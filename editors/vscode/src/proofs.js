// @ts-check
"use strict";

/**
 * @typedef {import("vscode").TextDocument} TextDocument
 * @typedef {{ item: string, verdict: string, text: string }} State
 * @typedef {{ line: number, state: "proved" | "pending" | "failed", obligations: string[] }} Line
 */

/** The server's own requests. One that fails has no answer, so that nothing stale stays in sight. */
class Proofs {
  /** @type {import("vscode-languageclient/node").LanguageClient | undefined} */
  client;

  /**
   * @param {TextDocument} document
   * @param {import("vscode").Position} position
   * @returns {Promise<State | undefined>}
   */
  state(document, { line, character }) {
    return this.#ask("thermite/proofState", document, { position: { line, character } });
  }

  /**
   * @param {TextDocument} document
   * @param {number} first
   * @param {number} last
   * @returns {Promise<Line[] | undefined>}
   */
  lines(document, first, last) {
    const [start, end] = [first, last].map((line) => ({ line, character: 0 }));
    return this.#ask("thermite/lineStates", document, { range: { start, end } });
  }

  /**
   * @template T
   * @param {string} method
   * @param {TextDocument} document
   * @param {object} params
   * @returns {Promise<T | undefined>}
   */
  async #ask(method, document, params) {
    const answer = this.client?.isRunning() && this.client.sendRequest(method, { textDocument: { uri: document.uri.toString() }, ...params });
    return /** @type {T | undefined} */ ((await Promise.resolve(answer).catch(() => undefined)) || undefined);
  }
}

/** Tells the server to say when proofs change. */
const capability = {
  /** @param {import("vscode-languageclient/node").ClientCapabilities} capabilities */
  fillClientCapabilities(capabilities) {
    capabilities.experimental = { thermiteProofs: true };
  },
  initialize() {},
  getState: () => /** @type {const} */ ({ kind: "static" }),
  clear() {},
};

module.exports = { Proofs, capability };
