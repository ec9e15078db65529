// @ts-check
"use strict";

const vscode = require("vscode");

const VIEW = vscode.Uri.from({ scheme: "thermite-goal", path: "/Proof state" });
const NOWHERE = "Put the cursor in an item.\n";

/** The state of the proof at the cursor, as a virtual document, which is read-only and never asks to be saved. */
class Goals {
  #text = NOWHERE;
  /** Only the answer to the last question is shown. */
  #questions = 0;
  /** @type {vscode.EventEmitter<vscode.Uri>} */
  #changed = new vscode.EventEmitter();
  #registration = vscode.workspace.registerTextDocumentContentProvider(VIEW.scheme, {
    onDidChange: this.#changed.event,
    provideTextDocumentContent: () => this.#text,
  });

  async open() {
    if (!vscode.window.visibleTextEditors.some((editor) => editor.document.uri.scheme === VIEW.scheme)) {
      const document = await vscode.languages.setTextDocumentLanguage(await vscode.workspace.openTextDocument(VIEW), "thermite-goal");
      const options = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true, preview: false };
      await vscode.window.showTextDocument(document, options);
      // A change that came while it was being opened is lost.
      this.#changed.fire(VIEW);
    }
  }

  /**
   * @param {import("./proofs").Proofs} proofs
   * @param {vscode.TextEditor | undefined} editor
   */
  async follow(proofs, editor) {
    const question = ++this.#questions;
    const state = editor && (await proofs.state(editor.document, editor.selection.active));
    const text = state?.text ?? NOWHERE;
    if (question === this.#questions && text !== this.#text) {
      this.#text = text;
      this.#changed.fire(VIEW);
    }
  }

  dispose() {
    this.#registration.dispose();
    this.#changed.dispose();
  }
}

module.exports = { Goals };
