"use strict";

const assert = require("node:assert/strict");
const os = require("node:os");
const path = require("node:path");
const { execPath } = require("node:process");
const { test } = require("node:test");
const { launch, probe } = require("../src/forge");

const cwd = __dirname;

test("the server gets `lsp`, the flags and no transport", () => {
  const expected = { command: "forge", args: ["lsp", "--budget", "2"], options: { cwd } };
  assert.deepEqual(launch("forge", ["--budget", "2"], cwd), expected);
});

test("a flag may share an entry with its value", () => {
  const { args } = launch("forge", ["--cache-dir my proofs", "--no-battery"], cwd);
  assert.deepEqual(args, ["lsp", "--cache-dir", "my proofs", "--no-battery"]);
});

test("a path is resolved, and a blank one means the default", () => {
  assert.equal(launch("bin/forge", [], cwd).command, path.join(cwd, "bin/forge"));
  assert.equal(launch("~/bin/forge", [], cwd).command, path.join(os.homedir(), "bin/forge"));
  assert.equal(launch(" ", [], cwd).command, "forge");
});

test("a setting of the wrong type is named", () => {
  assert.throws(() => launch(null, [], cwd), /thermite\.forgePath/);
  assert.throws(() => launch("forge", "--no-battery", cwd), /thermite\.arguments/);
  assert.throws(() => launch("forge", ["--budget", 2], cwd), /thermite\.arguments/);
});

test("a missing forge is reported with the fix", async () => {
  await assert.rejects(probe(launch("./absent", [], cwd)), /was not found.*cargo install.*thermite\.forgePath/);
});

test("a refusal is quoted, and success is silent", async () => {
  const run = (script) => probe({ command: execPath, args: ["-e", script, "--"], options: { cwd } });
  await run("0");
  await assert.rejects(run("console.error('bad flag'); process.exit(2)"), /\(bad flag\).*thermite\.arguments/);
});
