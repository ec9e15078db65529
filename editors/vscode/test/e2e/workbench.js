"use strict";

// A real VS Code with the packaged extension: code-server on loopback, in Chromium.

const { execFileSync, spawn } = require("node:child_process");
const { randomUUID } = require("node:crypto");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const process = require("node:process");
const readline = require("node:readline");
const { chromium } = require("playwright-core");

const EXTENSION = path.resolve(__dirname, "../..");
const SETTINGS = {
  "thermite.arguments": ["--no-cache", "--budget 100000"],
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.colorTheme": "Default Light Modern",
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "extensions.autoCheckUpdates": false,
  "files.autoSave": "off",
  "terminal.integrated.gpuAcceleration": "off",
};
const OFFLINE = ["--disable-telemetry", "--disable-update-check", "--disable-workspace-trust", "--disable-proxy"];

const which = (program) => execFileSync("which", [program], { encoding: "utf8" }).trim();

function write(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
}

/** Opens a folder of these files. `after` is given what must be done at the end. */
async function open(files, after) {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), "thermite-"));
  const [folder, data, vsix] = ["work", "data", "thermite.vsix"].map((name) => path.join(home, name));
  write(folder, files);
  write(data, { "User/settings.json": JSON.stringify(SETTINGS), "config.yaml": "auth: password\n" });
  write(data, { "Machine/settings.json": JSON.stringify({ "thermite.forgePath": process.env.FORGE }) });
  execFileSync("npm", ["run", "package", "--", "--out", vsix], { cwd: EXTENSION, stdio: "ignore" });
  const flags = ["--user-data-dir", data, "--extensions-dir", path.join(data, "extensions")];
  flags.push("--config", path.join(data, "config.yaml"));
  // conda-forge's code-server needs the Node.js that lies beside it.
  const PATH = path.dirname(which("code-server")) + path.delimiter + process.env.PATH;
  // With no gallery it asks no other host for extensions.
  const env = { ...process.env, PATH, PASSWORD: randomUUID(), EXTENSIONS_GALLERY: "{}" };
  execFileSync("code-server", [...flags, "--install-extension", vsix], { env, stdio: "ignore" });

  const options = { env, detached: true, stdio: ["ignore", "pipe", "ignore"] };
  const server = spawn("code-server", [...flags, ...OFFLINE, "--bind-addr", "127.0.0.1:0"], options);
  const browser = await chromium.launch({
    executablePath: which("chromium"),
    chromiumSandbox: process.getuid() !== 0,
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  after(async () => {
    await browser.close();
    process.kill(-server.pid, "SIGKILL");
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  });
  let url;
  for await (const line of readline.createInterface(server.stdout)) {
    if ((url = /listening on (http:\S+)/.exec(line)?.[1])) break;
  }
  server.stdout.resume();
  const page = await browser.newPage({ viewport: { width: 1440, height: 760 } });
  page.setDefaultTimeout(60_000);
  await page.request.post(`${url}login`, { form: { password: env.PASSWORD } });
  await page.goto(`${url}?folder=${encodeURIComponent(folder)}`);
  await page.locator(".explorer-folders-view .monaco-list-row").first().waitFor();
  return { page, folder };
}

module.exports = { open };
