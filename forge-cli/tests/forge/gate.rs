//! The determinacy check: what it refuses, what `same` declares, who is a helper, and what the audit shows of the rest.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, in_workspace};

const LOOSE: &str = "#[loose(reason = \"either will do\")]\n";
const INDEX: &str = "fn index(pair: [u8; 2]) -> usize req true
  ens result < 2 && pair[result] >= pair[0] && pair[result] >= pair[1] SAME fx pure { if pair[0] < pair[1] { 1 } else { 0 } }\n";

const LARGEST: &str =
    "fn largest(pair: [u8; 2]) -> u8 req true ens result == pair[0].max(pair[1]) fx pure { pair[index(pair)] }";

/// The status and the determinacy of the first item, and the kinds of its findings.
fn gate(source: &str) -> Value {
    let report = Sandbox::new(&[("a.th", source)]).forge("check a.th --json").json();
    let item = &report["items"][0];
    let kinds: Vec<&Value> = item["findings"].as_array().unwrap().iter().map(|it| &it["kind"]).collect();
    json!([item["status"], item["contract_quality"]["determinacy"], kinds])
}

fn refused() -> Value {
    json!(["rejected", "undetermined", ["weak_contract"]])
}

#[test]
fn freedom_is_as_wide_as_it_is_declared() {
    let declaring = |same: &str| format!("{LOOSE}{}", INDEX.replace("SAME", same));
    assert_eq!(gate(&INDEX.replace("SAME", "")), refused());
    assert_eq!(gate(&declaring("same pair[result]")), json!(["certified", "free_as_declared", []]));
    assert_eq!(gate(&declaring("same result")), refused());
    assert_eq!(gate(&declaring("same pair[result]").replace(" && pair[result] >= pair[1]", "")), refused());
    for same in ["", "same pair[0]"] {
        assert_eq!(gate(&declaring(same)), json!(["certified", "wholly_free", []]));
    }
    assert!(Sandbox::new(&[("a.th", &declaring(""))]).ok("check a.th").stdout.contains("1 wholly free"));
    assert_eq!(gate(&INDEX.replace("SAME", "same pair[result]"))[0], "error");
}

#[test]
fn a_helper_gets_advice_only_while_every_caller_faces_the_gate() {
    let called_by = |caller: &str| gate(&(INDEX.replace("SAME", "") + caller));
    assert_eq!(called_by(LARGEST), json!(["certified", "undetermined", ["stronger_contract"]]));
    assert_eq!(called_by(&format!("{LOOSE}{LARGEST}")), refused());
    assert_eq!(
        called_by(&format!("{LARGEST} fn silent() -> () req true ens true fx pure {{ index([1, 2]); }}")),
        refused()
    );
}

#[test]
fn a_panic_counts_through_a_callee_only_if_that_has_one_outcome() {
    let through = |ens: &str| {
        gate(&format!(
            "fn f(x: u8) -> u8 req true ens result == x fx panic {{ if g(x) == 77 {{ panic(\"no\"); }} x }}
             fn g(x: u8) -> u8 req true ens {ens} fx pure {{ x / 4 }}"
        ))
    };
    assert_ne!(through("result <= x"), refused(), "no real run panics");
    let real = "fn f(x: u8) -> u8 req true ens result == x fx panic { if g(x) == 7 { panic(\"no\"); } x }
                fn g(x: u8) -> u8 req true ens result == x / 4 fx pure { x / 4 }";
    assert_eq!(gate(real), refused());
}

#[test]
fn a_helper_is_refused_by_a_build_that_exposes_it() {
    let sandbox = Sandbox::new(&[("a.th", &(INDEX.replace("SAME", "") + LARGEST))]);
    sandbox.ok("emit a.th --to rust --entry largest");
    for target in ["", "--entry index"] {
        let run = sandbox.forge(&format!("emit a.th --to rust {target}"));
        assert!(run.code == 1 && run.all().contains("this build lets outside code call it"), "{}", run.all());
    }
}

#[test]
fn the_audit_names_a_number_that_no_run_hits_and_its_page_links_the_terms() {
    let source = "spec fn agrees(a: u32, b: u32) -> bool { a == b || a * 7 == 6419721 }
        // Checks a code.
        fn check(entry: u32, code: u32) -> bool req true ens result == agrees(entry, code) fx pure {
          if entry == code { return true; }
          entry as u64 * 7 == 6419721
        }";
    let sandbox = Sandbox::new(&[("a.th", source)]);
    let exposed = sandbox.ok("audit a.th --json --html page.html").json()["exposed"][0].clone();
    assert_eq!(exposed["comment"], "Checks a code.");
    assert!(exposed["flags"][0].as_str().unwrap().ends_with("== 6419721` is true."), "{exposed}");
    let page = sandbox.read("page.html");
    for target in ["item-agrees", "term-ens"] {
        assert!(page.contains(&format!("href=\"#{target}\"")) && page.contains(&format!("id=\"{target}\"")));
    }
}

#[test]
fn the_audit_shows_ignored_inputs_wide_freedom_narrow_structs_and_the_table_of_a_byte() {
    let source = "struct Rect { width: u8, height: u8 } inv width == height
        fn area(r: Rect) -> u16 req true ens result == r.width * r.height fx pure { r.width as u16 * r.width as u16 }
        fn is_mirrored(s: &[u8]) -> bool req true ens result == (s.len() == 0 || s[0] == s.last()) fx pure {
          s.len() == 0 || s[0] == s[s.len() - 1]
        }
        #[loose(reason = \"any order\")]
        fn reverse(xs: &mut [u8]) -> () req true ens permutation_of(final(xs), old(xs)) same final(xs).len() fx pure {}
        fn is_hex(b: u8) -> bool req true ens result == (is_digit(b) || (97 <= b && b < 103)) fx pure {
          (b >= '0' && b <= '9') || (b >= 'a' && b <= 'f')
        }";
    let audit = Sandbox::new(&[("a.th", source)]).ok("audit a.th --json").json();
    let exposed = &audit["exposed"];
    assert_eq!(exposed[0]["excluded"][0]["conjunct"], "width == height");
    assert_eq!(
        exposed[1]["flags"],
        serde_json::json!(["Changing an inner element of `s` changed its outcome in no run."])
    );
    assert!(exposed[2]["flags"].to_string().contains("but its contract also allows `final(xs) = ["), "{exposed}");
    assert_eq!(exposed[3]["ranges"][2], "58 to 96 gives `false`");
}

#[test]
fn the_audit_shows_what_passes_the_gate_and_is_still_wrong() {
    let audit = |name: &str| {
        let source = std::fs::read_to_string(in_workspace("test-data/flagged").join(name)).unwrap();
        let text = Sandbox::new(&[(name, &source)]).ok(&format!("audit {name}")).stdout;
        text[..text.find("\nEnforced in").unwrap()].to_owned()
    };
    assert_snapshot!(["card_fee.th", "is_leap_year.th", "print_total.th"].map(audit).join("\n"));
}
