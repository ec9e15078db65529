// @ts-check
"use strict";

const vscode = require("vscode");

/** Lines above and below those in sight that are marked too, so that scrolling shows no gap. */
const MARGIN = 60;

/** Marks each line that has obligations. The three marks differ in shape as well as in colour. */
class Gutter {
  /** @type {Map<string, vscode.TextEditorDecorationType>} */
  #marks;
  /** @type {WeakMap<vscode.TextEditor, symbol>} */
  #questions = new WeakMap();

  /** @param {vscode.Uri} extension */
  constructor(extension) {
    /** @param {string} state */
    const mark = (state) => vscode.window.createTextEditorDecorationType({ gutterIconPath: vscode.Uri.joinPath(extension, "icons", `${state}.svg`), gutterIconSize: "75%" });
    this.#marks = new Map(["proved", "pending", "failed"].map((state) => [state, mark(state)]));
  }

  /**
   * @param {import("./proofs").Proofs} proofs
   * @param {vscode.TextEditor} editor
   */
  async mark(proofs, editor) {
    const { document, visibleRanges } = editor;
    const [question, version] = [Symbol(), document.version];
    this.#questions.set(editor, question);
    const [first, last] = [visibleRanges[0]?.start.line ?? 0, visibleRanges.at(-1)?.end.line ?? 0];
    const lines = (await proofs.lines(document, Math.max(0, first - MARGIN), last + MARGIN)) ?? [];
    if (this.#questions.get(editor) !== question || document.version !== version) return;
    for (const [state, mark] of this.#marks) {
      const decorations = lines
        .filter((it) => it.state === state)
        .map(({ line, obligations }) => ({
          range: new vscode.Range(line, 0, line, document.lineAt(line).firstNonWhitespaceCharacterIndex),
          hoverMessage: new vscode.MarkdownString().appendText(obligations.join("\n")),
        }));
      editor.setDecorations(mark, decorations);
    }
  }

  dispose() {
    this.#marks.forEach((mark) => mark.dispose());
  }
}

module.exports = { Gutter };
