"use strict";

const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { before, test } = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");
const { grammars } = require("../package.json").contributes;

const extension = path.join(__dirname, "..");
const root = path.join(extension, "../..");
const read = (...parts) => fs.readFileSync(path.join(...parts), "utf8");

const KEYWORD = /^(keyword|storage|constant\.language)\./;
// Stands in for the editor's Markdown grammar, which only has to host the injection.
const MARKDOWN = { scopeName: "text.html.markdown", patterns: [] };

let thermite, markdown;

before(async () => {
  await oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const contributed = new Map(grammars.map((it) => [it.scopeName, JSON.parse(read(extension, it.path))]));
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async (scope) => (scope === MARKDOWN.scopeName ? MARKDOWN : contributed.get(scope)),
    getInjections: (scope) => grammars.filter((it) => it.injectTo?.includes(scope)).map((it) => it.scopeName),
  });
  thermite = await registry.loadGrammar("source.thermite");
  markdown = await registry.loadGrammar(MARKDOWN.scopeName);
});

function tokenize(source, grammar = thermite) {
  let stack = textmate.INITIAL;
  const tokens = source.split("\n").flatMap((line) => {
    const result = grammar.tokenizeLine(line, stack);
    stack = result.ruleStack;
    return result.tokens.map((it) => ({ text: line.slice(it.startIndex, it.endIndex), scope: it.scopes.at(-1) }));
  });
  return { tokens, closed: stack.depth === 1 };
}

/** The innermost scope of each token that is exactly `text`. */
function scopesOf(source, text, grammar) {
  const found = tokenize(source, grammar).tokens.filter((token) => token.text === text);
  assert.notEqual(found.length, 0, `\`${text}\` is not a token of: ${source}`);
  return found.map((token) => token.scope);
}

/** `expected` maps a scope to the texts that must have it, wherever they stand. */
function assertScopes(source, expected, grammar) {
  for (const [scope, texts] of Object.entries(expected)) {
    for (const text of texts) {
      for (const actual of scopesOf(source, text, grammar)) assert.equal(actual, `${scope}.thermite`, `\`${text}\``);
    }
  }
}

function keywords() {
  const kinds = read(root, "thermite-syntax/src/syntax_kind/generated.rs");
  const words = [...kinds.matchAll(/_KW = "(\w+)"/g)].map((match) => match[1]);
  assert.ok(words.includes("fn") && words.includes("lemma"), "the layout of generated.rs has changed");
  return words;
}

// A contextual keyword needs its place. Any other word is tried alone.
const PLACES = {
  assert: "{ assert (a < b); }",
  by: "assert a < b by { }",
  const: "const N: usize = 8;",
  exists: "ens exists (i: usize) in xs. xs[i] == 0",
  falsify: "witness { falsify 100; }",
  for: "for i in 0..n",
  forall: "ens forall (i: usize) in xs. xs[i] == 0",
  in: "for i in 0..n\nens forall (i: usize) in xs. true",
  inhabit: "witness { inhabit(1, 2); }",
  lemma: "lemma grows(a: nat)",
  nowrap: "ens@bv32(nowrap) result == a",
  pub: "pub fn f()",
  same: "  same xs[result]",
  witness: "} witness { falsify 1; }",
};

test("every keyword of the parser has a keyword's scope", () => {
  for (const word of keywords()) {
    for (const scope of scopesOf(PLACES[word] ?? word, word)) assert.match(scope, KEYWORD, `\`${word}\` is ${scope}`);
  }
});

test("a contextual keyword can be a name", () => {
  for (const word of Object.keys(PLACES)) {
    const source = `let mut ${word} = s.${word};\n${word} = ${word} as u8;\nif ${word} { f(${word}) }`;
    assertScopes(source, { "variable.other": [word] });
  }
});

test("a keyword inside a name is not one", () => {
  const names = keywords().flatMap((word) => [`${word}_x`, `x_${word}`]);
  assertScopes(names.join("\n"), { "variable.other": names });
});

test("a real file", () => {
  assertScopes(read(root, "examples/lower_bound.th"), {
    "storage.type.function": ["fn"],
    "entity.name.function": ["lower_bound"],
    "keyword.other.contract": ["req", "ens", "fx", "inv", "dec"],
    "keyword.other.effect": ["pure"],
    "variable.language": ["result"],
    "support.type.primitive": ["usize"],
    "entity.name.function.call": ["len"],
  });
});

test("types, constants and the words of a contract", () => {
  assertScopes("struct Stack { v: Vec<u32> }\nens@bv8 final(s).n == old(s).n ==> u8::MAX > 0 && e is Leaf", {
    "entity.name.type": ["Stack", "Leaf"],
    "support.type": ["Vec"],
    "variable.other.constant": ["MAX"],
    "variable.language": ["old", "final"],
    "storage.modifier.width": ["@bv8"],
    "keyword.operator": ["==>", "==", "&&"],
  });
});

test("literals, holes and comments", () => {
  assertScopes(String.raw`f(1_000..0xff, 0b101, '"', '\'', "a // b\x41\q", ?12) // fn "`, {
    "constant.numeric.integer": ["1_000", "0xff", "0b101"],
    "string.quoted.double": ["a // b"],
    "constant.character.escape": ["\\'", "\\x41"],
    "invalid.illegal.escape": ["\\q"],
    "keyword.other.hole": ["?12"],
    "comment.line.double-slash": ['// fn "'],
  });
});

test("effects are effects only in a row", () => {
  assertScopes('fx read(stdin), // why\n  net("host"), alloc\ndec n', {
    "support.constant.effect": ["read", "net", "alloc"],
    "variable.other.resource": ["stdin"],
    "string.quoted.double": ["host"],
    "variable.other": ["n"],
  });
  assertScopes("fx * { time }", { "keyword.other.effect": ["*"], "variable.other": ["time"] });
});

test("attributes", () => {
  assertScopes('#[slag(reason = "a ] fn",\n  owner = "b")]\nfn f', {
    "entity.name.function.decorator": ["slag"],
    "entity.other.attribute-name": ["reason", "owner"],
    "string.quoted.double": ["a ] fn"],
    "entity.name.function": ["f"],
  });
});

test("unfinished code does not spoil the next item", () => {
  for (const start of ['"text', '"text\\', "#[slag(", "fx read(", "'"]) {
    assertScopes(`${start}\nfn next()`, { "entity.name.function": ["next"] });
  }
});

test("no example leaves a rule open or has an illegal token", () => {
  const files = fs.readdirSync(path.join(root, "examples"), { recursive: true }).filter((it) => it.endsWith(".th"));
  assert.notEqual(files.length, 0);
  for (const file of files) {
    const { tokens, closed } = tokenize(read(root, "examples", file));
    assert.ok(closed, file);
    assert.deepEqual(tokens.filter((token) => token.scope.startsWith("invalid")), [], file);
  }
});

test("a Markdown fence is Thermite up to its end", () => {
  const page = "```rust\nlet\n```\n```thermite\nfn f()\n\n  fx alloc\n```\nafter";
  assertScopes(page, { "entity.name.function": ["f"], "support.constant.effect": ["alloc"] }, markdown);
  for (const text of ["let", "after"]) assert.deepEqual(scopesOf(page, text, markdown), [MARKDOWN.scopeName]);
  assert.ok(tokenize(read(root, "THERMITE.skill.md"), markdown).closed);
});
