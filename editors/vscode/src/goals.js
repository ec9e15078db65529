// @ts-check
"use strict";

const vscode = require("vscode");

const SCHEME = "thermite-goal";

/** Shows goals as virtual documents, which are read-only and never ask to be saved. */
class Goals {
  /** @type {Map<string, string>} */
  #texts = new Map();
  /** @type {vscode.EventEmitter<vscode.Uri>} */
  #changed = new vscode.EventEmitter();
  #registration = vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    onDidChange: this.#changed.event,
    provideTextDocumentContent: (uri) => this.#texts.get(uri.toString()) ?? "Click the item's lens to see its goal.",
  });

  /**
   * @param {string} source The URI of the item's document, since two packages may share a name.
   * @param {string} item
   * @param {string} text
   */
  async show(source, item, text) {
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${item}.goal`, query: source });
    this.#texts.set(uri.toString(), text);
    this.#changed.fire(uri);
    await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true });
  }

  dispose() {
    this.#registration.dispose();
    this.#changed.dispose();
  }
}

module.exports = { Goals };
