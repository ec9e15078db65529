// @ts-check
"use strict";

const os = require("node:os");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");
const { launch, probe } = require("./forge");
const { Goals } = require("./goals");

/** @type {LanguageClient | undefined} */
let client;
/** Starts and stops take turns, because two live clients would register the same command. */
let turn = Promise.resolve();

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  const output = vscode.window.createOutputChannel("Thermite");
  const goals = new Goals();
  const restart = () => {
    turn = turn
      .then(stop)
      .then(() => start(output, goals))
      .catch((error) => void report(error, output));
    return turn;
  };
  context.subscriptions.push(
    output,
    goals,
    vscode.commands.registerCommand("thermite.restartServer", restart),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (["thermite.forgePath", "thermite.arguments"].some((name) => change.affectsConfiguration(name))) restart();
    }),
  );
  return restart();
}

function deactivate() {
  return turn.then(stop);
}

/**
 * @param {vscode.OutputChannel} outputChannel
 * @param {Goals} goals
 */
async function start(outputChannel, goals) {
  const settings = vscode.workspace.getConfiguration("thermite");
  const server = launch(settings.get("forgePath"), settings.get("arguments"), workingFolder());
  await probe(server);
  client = new LanguageClient("thermite", "Thermite", server, {
    documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "thermite" })),
    outputChannel,
    middleware: {
      async executeCommand(command, args, next) {
        const answer = await next(command, args);
        // There is no text if an edit overtook the request.
        if (command === "thermite.showGoal" && typeof answer === "string") await goals.show(args[0], args[1], answer);
        return answer;
      },
    },
  });
  await client.start();
}

async function stop() {
  const old = client;
  client = undefined;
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
