"use strict";

// FORGE names the binary. With SCREENSHOTS set to a folder, each job leaves a picture there.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { env } = require("node:process");
const { test } = require("node:test");
const { open } = require("./workbench");

const MANIFEST = 'format = 1\n\n[package]\nname = "demo"\n';
const SEARCH = `// Where the first number that is at least \`key\` stands.
fn lower_bound(xs: &[u32], key: u32) -> usize
  req sorted(xs)
  ens result <= xs.len()
  ens forall_range(0, result, |i| xs[i] < key)
  ens forall_range(result, xs.len(), |i| xs[i] >= key)
  fx  pure
{
  let mut lo: usize = 0;
  let mut hi = xs.len();
  while lo < hi
    inv lo <= hi && hi <= xs.len()
    inv forall_range(0, lo, |i| xs[i] < key)
    inv forall_range(hi, xs.len(), |i| xs[i] >= key)
    dec hi - lo
  {
    let mid = lo + (hi - lo) / 2;
    if xs[mid] < key {
      lo = mid + 1;
    } else {
      hi = mid;
    }
  }
  lo
}
`;
const FILES = {
  "demo/forge.toml": MANIFEST,
  "demo/src/search.th": SEARCH,
  "demo/src/main.th": "fn main() -> u32\n  req true\n  ens result == 42\n  fx  pure\n{\n  6 * 7\n}\n",
  "loose/gcd.th": fs.readFileSync(path.join(__dirname, "../../../../test-data/repair/gcd_by_remainders.th"), "utf8"),
  "loose/rust.th": "fn first(numbers: &[u8]) -> u8 {\n  0\n}\n",
  "loose/slow.th":
    "lemma cubes(x: nat, y: nat, z: nat)\n  req x > 0 && y > 0\n  ens x * x * x + y * y * y != z * z * z\n{\n}\n\n" +
    "fn next(x: u8) -> u8\n  req x < 255\n  ens result == x + 1\n  fx  pure\n{\n  x + 1\n}\n",
  "other/forge.toml": MANIFEST,
  "other/src/unopened.th": "const LIMIT: u8 = true;\n",
};

test("the extension's jobs", async (t) => {
  const { page } = await open(FILES, (end) => t.after(end));
  const keys = page.keyboard;
  const [code, view] = ["file", "thermite-goal"].map((scheme) => {
    const uri = scheme === "file" ? '$=".th"' : `^="${scheme}"`;
    return page.locator(`.editor-instance .monaco-editor[data-uri${uri}]`);
  });
  /** The editor writes a space as a no-break space. */
  const words = (text) => new RegExp(text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&").replaceAll(" ", "\\s*"));
  const shows = (where, text) => where.filter({ hasText: words(text) }).first().waitFor();
  const pick = async (text) => {
    await keys.press("F1");
    await page.locator(".quick-input-box input").fill(text);
    await shows(page.locator(".quick-input-list .focused"), text.replace(/^[>:]|:\d+$/g, ""));
    await keys.press("Enter");
  };
  const visit = async (file, text) => {
    await pick(file);
    await shows(code, text);
  };
  const marks = (state, count) =>
    page.waitForFunction(
      ([state, count]) => {
        const { document, getComputedStyle } = globalThis;
        const all = [...document.querySelectorAll(".glyph-margin-widgets > *")];
        return all.filter((it) => getComputedStyle(it).backgroundImage.includes(`${state}.svg`)).length === count;
      },
      [state, count],
    );
  const act = async (title) => {
    await keys.press("Control+Period");
    await shows(page.locator(".action-widget .focused"), title);
    await keys.press("Enter");
  };
  // Each job starts where the last has ended.
  let isLost = false;
  const job = (name, steps) =>
    t.test(name, { skip: isLost }, async () => {
      try {
        isLost = true;
        await steps();
        isLost = false;
      } finally {
        if (env.SCREENSHOTS) await page.screenshot({ path: path.join(env.SCREENSHOTS, `${name.replaceAll(" ", "-")}.png`) });
      }
    });

  await job("a package with no open file is checked", async () => {
    await pick(">Problems: Focus on Problems View");
    await shows(page.locator(".markers-panel"), "unopened.th");
  });

  await job("the proof state follows the cursor", async () => {
    await keys.press("Control+J");
    await keys.press("Control+B");
    await visit("search.th", "lower_bound");
    await pick(":19");
    await shows(view, "line 19: L3 proved");
    await shows(view, "xs[mid] < key");
    await pick(":21");
    await shows(view, "xs[mid] >= key");
    await marks("failed", 0);
  });

  await job("a broken proof shows where and how it fails", async () => {
    await pick(":19");
    await keys.press("End");
    await keys.press("ArrowLeft");
    await keys.press("Backspace");
    await keys.type("2");
    await keys.press("Escape");
    await pick(":19:7");
    await shows(view, "line 19: failed");
    await shows(code, "fails for");
    await shows(code, "/ 2; mid = ");
    await marks("pending", 0);
    assert.doesNotMatch(await view.innerText(), /L3/);
  });

  await job("a hover has the comment", async () => {
    await keys.press("Control+Z");
    await keys.press("Control+Z");
    await shows(view, "L3 proved");
    await pick(":2:6");
    await pick(">Show or Focus Hover");
    await shows(page.locator(".monaco-hover"), "Where the first number");
  });

  await job("the run lens runs main", async () => {
    await visit("main.th", "6 * 7");
    await code.locator(".codelens-decoration a", { hasText: "Run" }).click();
    await shows(page.locator(".xterm-rows, .xterm-accessibility"), "42");
  });

  await job("an action finds invariants", async () => {
    await pick(">View: Toggle Panel Visibility");
    await visit("gcd.th", "common_divisor");
    await pick(":16");
    await shows(view, "gcd, line 16: failed");
    await act("Find invariants");
    await shows(view, "L3 proved");
    await shows(code.locator(".codelens-decoration"), "mutants killed");
    await code.filter({ hasText: words("fails from") }).waitFor({ state: "hidden" });
    await marks("failed", 0);
  });

  await job("a fn in the Rust way gets completion and its contract", async () => {
    await visit("rust.th", "fn first");
    await pick(":2");
    await keys.press("End");
    await keys.press("Backspace");
    await keys.type("numbers.le");
    await shows(page.locator(".suggest-widget"), "len");
    await keys.press("Escape");
    await pick(":1");
    await shows(view, "the `req` clause is missing");
    await act("Add the contract's clauses");
    await shows(code, "ens ?0");
  });

  await job("a slow proof holds up no other and typing cancels it quietly", async () => {
    await visit("slow.th", "cubes");
    await pick(":3");
    await shows(view, "cubes, line 3: checking");
    await keys.press("End");
    await keys.type("          ", { delay: 150 });
    await shows(code.locator(".codelens-decoration"), "L3 proved");
    await marks("pending", 1);
    await marks("proved", 2);
    assert.equal(await page.locator(".notification-toast", { hasText: /bug|panic|forge|failed/ }).count(), 0);
  });
});
