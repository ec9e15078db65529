// @ts-check
"use strict";

const os = require("node:os");
const { setTimeout } = require("node:timers");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");
const { launch, probe } = require("./forge");
const { Goals } = require("./goals");
const { Gutter } = require("./gutter");
const { Proofs, capability } = require("./proofs");

/** A burst of keys or scrolling asks once. */
const PAUSE_MS = 40;
const SELECTOR = ["file", "untitled"].map((scheme) => ({ scheme, language: "thermite" }));

const proofs = new Proofs();
/** Starts and stops take turns, because two live clients would register the same command. */
let turn = Promise.resolve();

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  const output = vscode.window.createOutputChannel("Thermite");
  const manifests = vscode.workspace.createFileSystemWatcher("**/forge.toml");
  const refresh = showProofs(context);
  const restart = () => {
    turn = turn
      .then(stop)
      .then(() => start(output, manifests, refresh))
      .catch((error) => void report(error, output));
    return turn;
  };
  context.subscriptions.push(
    output,
    manifests,
    vscode.commands.registerCommand("thermite.restartServer", restart),
    vscode.commands.registerCommand("thermite.run", run),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (["thermite.forgePath", "thermite.arguments"].some((name) => change.affectsConfiguration(name))) restart();
    }),
  );
  return restart();
}

/**
 * Keeps the proof state and the gutter up with the editors. Gives what makes them ask again.
 * @param {vscode.ExtensionContext} context
 */
function showProofs(context) {
  const [goals, gutter] = [new Goals(), new Gutter(context.extensionUri)];
  let isToOpen = vscode.workspace.getConfiguration("thermite").get("openProofState");
  /** @type {vscode.TextEditor | undefined} */
  let followed;
  /** @type {NodeJS.Timeout | undefined} */
  let timer;
  const ask = () => {
    timer = undefined;
    const editors = vscode.window.visibleTextEditors.filter((it) => vscode.languages.match(SELECTOR, it.document));
    // A click in the view itself leaves it as it is.
    followed = [vscode.window.activeTextEditor, followed].find((it) => it && editors.includes(it)) ?? editors[0];
    if (followed && isToOpen) void goals.open();
    isToOpen &&= !followed;
    void goals.follow(proofs, followed);
    editors.forEach((editor) => void gutter.mark(proofs, editor));
  };
  const refresh = () => void (timer ??= setTimeout(ask, PAUSE_MS));
  context.subscriptions.push(
    goals,
    gutter,
    vscode.commands.registerCommand("thermite.showProofState", () => goals.open()),
    vscode.window.onDidChangeVisibleTextEditors(refresh),
    vscode.window.onDidChangeActiveTextEditor(refresh),
    vscode.window.onDidChangeTextEditorSelection(refresh),
    vscode.window.onDidChangeTextEditorVisibleRanges(refresh),
    vscode.workspace.onDidChangeTextDocument(refresh),
  );
  return refresh;
}

/** @param {string} path A package's folder, or a lone file. */
async function run(path) {
  const { command, options } = server();
  const execution = new vscode.ProcessExecution(command, ["run", path], options);
  await vscode.workspace.saveAll(false);
  await vscode.tasks.executeTask(new vscode.Task({ type: "thermite" }, vscode.TaskScope.Workspace, "run", "forge", execution));
}

/**
 * What a lens does: the cursor goes to its item, and the proof state follows.
 * @param {string} uri
 * @param {string} item
 */
async function reveal(uri, item) {
  const document = vscode.Uri.parse(uri);
  /** @type {vscode.DocumentSymbol[] | undefined} */
  const symbols = await vscode.commands.executeCommand("vscode.executeDocumentSymbolProvider", document);
  const start = symbols?.find((symbol) => symbol.name === item)?.selectionRange.start;
  await vscode.window.showTextDocument(document, { selection: start && new vscode.Range(start, start) });
  await vscode.commands.executeCommand("thermite.showProofState");
}

function deactivate() {
  return turn.then(stop);
}

function server() {
  const settings = vscode.workspace.getConfiguration("thermite");
  return launch(settings.get("forgePath"), settings.get("arguments"), workingFolder());
}

/**
 * @param {vscode.OutputChannel} outputChannel
 * @param {vscode.FileSystemWatcher} fileEvents
 * @param {() => void} refresh
 */
async function start(outputChannel, fileEvents, refresh) {
  await probe(server());
  const client = new LanguageClient("thermite", "Thermite", server(), {
    documentSelector: SELECTOR,
    outputChannel,
    synchronize: { fileEvents },
    middleware: {
      executeCommand: (command, args, next) => (command === "thermite.showGoal" ? reveal(args[0], args[1]) : next(command, args)),
    },
  });
  client.registerFeature(capability);
  client.onNotification("thermite/proofsChanged", refresh);
  client.onDidChangeState(refresh);
  proofs.client = client;
  await client.start();
}

async function stop() {
  const old = proofs.client;
  proofs.client = undefined;
  // A server that is stuck or dead must not keep the next one from starting.
  await old?.dispose().catch((error) => old.error("The server did not stop cleanly.", error, false));
}

/** Never an untrusted folder: relative paths start here, and Windows looks here before `PATH`. */
function workingFolder() {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri;
  return vscode.workspace.isTrusted && folder?.scheme === "file" ? folder.fsPath : os.homedir();
}

/**
 * @param {unknown} error
 * @param {vscode.OutputChannel} output
 */
async function report(error, output) {
  const message = error instanceof Error ? error.message : String(error);
  output.appendLine(message);
  const choice = await vscode.window.showErrorMessage(`Thermite: ${message}`, "Open Settings", "Retry");
  if (choice === "Open Settings") {
    await vscode.commands.executeCommand("workbench.action.openSettings", "@ext:thermite.thermite");
  } else if (choice === "Retry") {
    await vscode.commands.executeCommand("thermite.restartServer");
  }
}

module.exports = { activate, deactivate };
