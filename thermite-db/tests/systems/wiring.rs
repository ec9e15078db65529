//! What `compose` refuses, and what each fault of a wire lets happen.

use expect_test::expect;
use thermite_db::machines::{Limits, Verdict};

use crate::{explore, outcome, package};

const SOURCE: &str = "
enum Order { Put(u8), Wide(u16), Pay { from: u8, to: u8 }, Idle }
enum Input { Take(u8), Pay { to: u8, from: u8 } }
fn send(n: u8, tick: ()) -> (u8, Order) req true ens match result.1 { Order::Put(m) => 1 <= m && m <= 2, _ => true } fx pure {
  if n < 2 { (n + 1, Order::Put(n + 1)) } else { (n, Order::Idle) }
}
fn take(seen: u16, input: Input) -> (u16, Order) req match input { Input::Take(m) => m <= 2, _ => true } ens result.1 is Idle fx pure {
  match input { Input::Take(m) if seen < 100 => (10 * seen + m as u16, Order::Idle), _ => (seen, Order::Idle) }
}
spec fn not_lost(receiver: u16) -> bool { receiver != 2 }
spec fn not_doubled(receiver: u16) -> bool { receiver != 11 }
spec fn not_swapped(receiver: u16) -> bool { receiver != 21 }
";
const DECLARED: &str = "
[machines.sender]
initial = '0'
step = 'send'
sends = ['Put']
[machines.receiver]
initial = '0'
step = 'take'
receives = ['Take']
events = []
[systems.s]
machines = ['sender', 'receiver']
wires = [{ from = 'sender.Put', to = 'receiver.Take' }]
";

#[test]
fn each_fault_of_wiring_is_refused_and_nothing_is_to_be_written() {
    let wire = "{ from = 'sender.Put', to = 'receiver.Take' }";
    let changes: [&[(&str, &str)]; 14] = [
        &[(wire, "")],
        &[("}]", "}, { from = 'receiver.Put', to = 'receiver.Take' }]\nallow-cycles = true")],
        &[("sender.Put", "sender.Wide")],
        &[("sender.Put", "sender.Putt")],
        &[("sender.Put", "nobody.Put")],
        &[("['Put']", "{ Put = 'kv.client' }")],
        &[("['Put']", "{ Put = 'kv.client' }"), ("['Take']", "{ Take = 'kv.client' }")],
        &[("['Put']", "{ Put = 'kv.client' }"), ("['Take']", "{ Take = 'mail.server' }")],
        &[("1 <= m && m <= 2", "m <= 3")],
        &[("is Idle fx pure", "is Idle fx alloc")],
        &[("sender.Put", "receiver.Put"), ("sends = ['Put']", "")],
        &[("'receiver']", "'receiver', 'sender']")],
        &[("sender.Put", "sender.Pay"), ("receiver.Take", "receiver.Pay")],
        &[("[systems.s]", "[systems.s]\nfx = 'pure {} fn'")],
    ];
    let composed = |changes: &[(&str, &str)]| {
        let [declared, source] =
            [DECLARED, SOURCE].map(|text| changes.iter().fold(text.to_owned(), |it, (old, new)| it.replace(old, new)));
        package(&declared, &source).snapshot().compose(None, None, &Limits::default()).unwrap()
    };
    let refusal = |changes| {
        let composition = composed(changes);
        assert!(composition.rewrite.is_none() && composition.exploration.verdict == Verdict::Refused, "{changes:?}");
        let line = |it: &thermite_db::Finding| {
            format!("{}{}\n", it.message, it.witness.iter().map(|it| format!(" {:?}", it.values)).collect::<String>())
        };
        composition.exploration.findings.iter().map(line).collect::<String>()
    };
    expect![[r#"
        `sender.Put` has no receiver: add a wire `from` it
        `receiver.Take` has no provider: add a wire `to` it

        `receiver.Take` has two providers: `sender.Put` and `receiver.Put`

        the payloads differ: `sender.Wide` carries (u16), and `receiver.Take` takes (u8)

        there is no variant of `Order` named `Putt`; did you mean `Put`?

        there is no machine of the system named `nobody`; there are `sender`, `receiver`

        a wire must join two different ends of one protocol, but `sender.Put` is `kv.client`, and `receiver.Take` is of no protocol

        a wire must join two different ends of one protocol, but `sender.Put` is `kv.client`, and `receiver.Take` is `kv.client`

        a wire must join two different ends of one protocol, but `sender.Put` is `kv.client`, and `receiver.Take` is `mail.server`

        for `sender.Put`, the `ens` of `send` does not give the `req` of `take` {"state": "0", "event": "()", "receiver": "0", "send(state, event)": "(0, Order::Put(3))"}

        `take` has `fx alloc`, and the system's `fx` is `pure`

        this wire closes a cycle through `receiver`

        `sender` is listed twice; declare a second machine with the same step

        a wire passes fields by position, and `from` has another place in `sender.Pay` than in `receiver.Pay`

        `pure {} fn` is no effect row, such as `pure` or `alloc, panic`
    "#]].assert_eq(&changes.map(refusal).join("\n"));
    let allowed = [
        ("['Put']", "{ Put = 'kv.client' }"),
        ("['Take']", "{ Take = 'kv.server' }"),
        changes[9][0],
        ("[systems.s]", "[systems.s]\nfx = 'alloc'"),
    ];
    assert!(composed(&allowed).rewrite.unwrap().after.contains("Order::Put(part1) => Some(Input::Take(part1))"));
}

#[test]
fn a_wire_does_just_what_it_is_declared_to() {
    let under = |delivery: &str| {
        let verdicts = ["not_lost", "not_doubled", "not_swapped"].map(|property| {
            let declared =
                DECLARED.replace("' }]", &format!("', delivery = [{delivery}] }}]\nproperties = ['{property}']"));
            let found = explore(&package(&declared, SOURCE), "s", |_| {});
            found.violation.as_ref().map_or_else(
                || found.verdict.to_string(),
                |it| format!("{} in {}", outcome(&found).split(';').next().unwrap(), it.trace.len()),
            )
        });
        format!("[{delivery}] {}\n", verdicts.join(", "))
    };
    expect![[r#"
        [] certified, certified, certified
        ['lost'] violated: `not_lost` is false in 4, certified, certified
        ['duplicated'] certified, violated: `not_doubled` is false in 3, certified
        ['reordered'] violated: `not_lost` is false in 3, certified, violated: `not_swapped` is false in 4
    "#]]
    .assert_eq(&["", "'lost'", "'duplicated'", "'reordered'"].map(under).concat());
}
