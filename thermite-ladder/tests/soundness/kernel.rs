//! L4: the audit refuses what it must, and the theorems say what the interpreter does.

use std::{cell::Cell, env, fs, process::Command};

use thermite_ladder::{
    Settings, Value,
    ir::{IntTy, builtin::Usage},
    lean::{Checker, Evaluation, Lean, Reach, Route, Ruling, Theorem, agreement, agreement_prelude, replay},
    testing::{Execution, readings},
};

use crate::{
    bench::{Bench, Item},
    builtins::{Row, TOO_WIDE_FOR_LEAN, inputs_for, params_of, rows},
    generate::MACHINE_TYPES,
    programs::Trials,
    seeds, with_deep_stack,
};

const POINTS: usize = 10;

struct Real(Lean);

impl Checker for Real {
    fn check(&self, theorems: &[Theorem]) -> Vec<Ruling> {
        self.0.check(theorems, &|| {})
    }
}

fn lean() -> Option<Real> {
    let lean = Lean::find();
    if lean.is_none() {
        assert!(env::var_os("CI").is_none(), "CI must have Lean");
        println!("skipped: Lean is not installed");
    }
    lean.map(Real)
}

#[test]
fn a_false_theorem_a_sorry_and_a_stray_axiom_are_each_refused() {
    let Some(lean) = lean() else { return };
    let by_sat = " (x y : BitVec 8) : (x &&& y) + (x ||| y) = x + y := by bv_decide";
    let theorems = [
        (Route::Linear, " (x : Int) : x < x + 1 := by omega"),
        (Route::Linear, " (x : Int) : x + 1 < x := by omega"),
        (Route::Linear, " (x : Int) : x + 2 < x := by sorry"),
        (Route::Linear, " : True := trivial\naxiom stray : False"),
        (Route::Linear, " (x : Int) : x + 3 < x := stray.elim"),
        (Route::BitVector, " : 123456789 % 7 = 1 := by native_decide"),
        (Route::BitVector, by_sat),
        (Route::Linear, &by_sat.replace('8', "9")),
    ]
    .map(|(route, text)| Theorem::unchecked(route, text));
    let rulings = lean.check(&theorems);
    let is_refused_for = |ruling: &Ruling, word| matches!(ruling, Ruling::Refused(axiom) if axiom.contains(word));
    assert!(matches!(rulings[0], Ruling::Accepted(_)), "{rulings:?}");
    assert_eq!(rulings[1..3], [Ruling::Unproved, Ruling::Refused("sorryAx".into())]);
    assert!(is_refused_for(&rulings[4], "stray") && is_refused_for(&rulings[5], "native_decide"), "{rulings:?}");
    assert!(matches!(&rulings[6], Ruling::Accepted(axioms) if axioms.contains(&"bv_decide".into())), "{rulings:?}");
    assert!(is_refused_for(&rulings[7], "bv_decide"), "{rulings:?}");
}

#[test]
fn a_theorem_that_crashes_lean_costs_only_its_own_ruling() {
    let Some(lean) = lean() else { return };
    let texts =
        [" : 1 = 1 := rfl", " : 2 = 2 := rfl\n#eval (do IO.sleep 500; IO.Process.exit 1 : IO Unit)", " : 3 = 3 := rfl"];
    let rulings = lean.check(&texts.map(|text| Theorem::unchecked(Route::Linear, text)));
    assert!(matches!(rulings[..], [Ruling::Accepted(_), Ruling::Stopped(_), Ruling::Accepted(_)]), "{rulings:?}");
}

/// Lean stands in for the prover here, so it meets the false obligations that Z3 would have stopped.
#[test]
fn no_obligation_that_lean_accepts_of_a_generated_program_fails() {
    let Some(lean) = lean() else { return };
    with_deep_stack(|| {
        let (settings, accepted) =
            (Settings { budget: Settings::WORK_PER_SECOND, ..Settings::default() }, Cell::new(0));
        let prover = |unit: &_, solver: &dyn thermite_ladder::solver::Solver| {
            let (replay, _) = replay(
                &thermite_ladder::Obligations::of(thermite_ladder::ir::Unit::clone(unit).into()),
                &settings,
                Reach::EveryObligation,
                solver,
                &lean,
            );
            assert!(!replay.too_large);
            let (open, closed): (Vec<_>, _) = replay.obligations.iter().partition(|it| it.why_not.is_some());
            accepted.set(accepted.get() + closed.len());
            Some(open.iter().map(|it| it.obligation).collect())
        };
        let (mut trials, cases) = (Trials::new(&prover), seeds(6));
        cases.clone().for_each(|seed| trials.try_case(seed).unwrap_or_else(|report| panic!("{report}")));
        let (count, accepted) = (cases.count(), accepted.get());
        println!("{count} cases, {accepted} obligations accepted: {:?}", trials.tally);
        assert!(accepted >= count && trials.tally.false_obligations >= count, "{accepted}: {:?}", trials.tally);
    });
}

/// One use of an operator, with the runs that its statements must agree with.
struct Case {
    source: String,
    runs: Vec<Execution>,
    evaluations: Vec<Evaluation>,
}

#[test]
fn lean_and_the_interpreter_agree_on_random_values() {
    if lean().is_none() {
        return;
    }
    let cases: Vec<Case> = with_deep_stack(|| seeds(1).flat_map(cases_of).step_by(crate::stride()).collect());
    let commands = cases.iter().flat_map(|case| &case.evaluations);
    let commands: Vec<&String> = commands.flat_map(|it| [&it.over_integers].into_iter().chain(&it.over_bits)).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, agreement_prelude() + &String::from_iter(commands.iter().map(|it| it.as_str()))).unwrap();
    let output = String::from_utf8(Command::new("lean").arg(file.path()).output().unwrap().stdout).unwrap();
    let mut lists =
        output.lines().map(|line| serde_json::from_str(line.trim_matches('"')).unwrap_or_else(|_| panic!("{line}")));
    let mut next = || -> Vec<bool> { lists.next().expect("a list for each command") };

    let (mut held, mut failed, mut over_bits) = (0, 0, 0);
    for Case { source, runs, evaluations } in &cases {
        let truths: Vec<_> =
            evaluations.iter().map(|it| (it.obligation, next(), it.over_bits.as_ref().map(|_| next()))).collect();
        over_bits += truths.iter().filter(|(.., bits)| bits.is_some()).count();
        for (point, run) in runs.iter().enumerate() {
            let broken = |in_bits: bool| {
                let holds = |ints: &[bool], bits: &Option<Vec<bool>>| {
                    bits.as_deref().filter(|_| in_bits).unwrap_or(ints)[point]
                };
                truths
                    .iter()
                    .filter(move |(_, ints, bits)| !holds(ints, bits))
                    .map(|(obligation, ..)| *obligation)
                    .collect::<Vec<_>>()
            };
            for broken in [false, true].map(broken) {
                let agrees = run.breaches.first().map_or(broken.is_empty(), |first| broken.contains(&first.obligation));
                assert!(agrees, "{source}\nLean finds {broken:?} false on {run:?}");
            }
            *(if run.breaches.is_empty() { &mut held } else { &mut failed }) += 1;
        }
    }
    println!("{} cases, {over_bits} statements over bits; {held} runs held and {failed} failed", cases.len());
    let least = 250 / crate::stride();
    assert!(cases.len() > least && over_bits > least && held > 4 * least && failed > 4 * least);
}

/// Each operator and built-in at some type: in a body, in a spec and under a tag.
fn cases_of(seed: u64) -> Vec<Case> {
    let (mut bench, mut random, mut cases) = (Bench::new(), fastrand::Rng::with_seed(seed), Vec::new());
    for Row { text, returns, usage } in
        rows(IntTy::I64).into_iter().filter(|it| !TOO_WIDE_FOR_LEAN.contains(&&*it.text))
    {
        let types = MACHINE_TYPES.into_iter().filter(|&ty| rows(ty).iter().any(|row| row.text == text));
        let (ty, params) = (random.choice(Vec::from_iter(types)).unwrap(), params_of(&text));
        let mut lower = |source: &str| {
            let source = source.replace("INT", ty.name());
            bench.set("main.th", &source);
            Some((bench.item("f")?, source))
        };
        let mut add = |(item, source): (Item, String), mut inputs: Vec<Vec<Value>>| {
            random.shuffle(&mut inputs);
            let specified =
                item.run(&inputs).into_iter().filter(|run| run.breaches.iter().all(|it| !it.is_unspecified));
            let (held, failed): (Vec<_>, _) = specified.partition(|run| run.breaches.is_empty());
            let runs: Vec<Execution> =
                [held, failed].into_iter().flat_map(|runs| runs.into_iter().take(POINTS / 2)).collect();
            let args: Vec<Vec<Value>> = runs.iter().map(|run| run.args.clone()).collect();
            let evaluations = agreement(&item.unit, &args).filter(|_| !runs.is_empty());
            cases.extend(evaluations.map(|evaluations| Case { source, runs, evaluations }));
        };
        if usage != Usage::Spec {
            let head = format!("fn f({params}wanted: {returns}) -> {returns} req true ens result == wanted");
            let body = lower(&format!("{head} fx alloc, panic {{ let it = {text}; it }}")).expect("it lowers");
            let mut inputs = inputs_for(&body.0);
            let right = body.0.run(&inputs).into_iter();
            inputs.extend(right.filter_map(|run| Some([&run.args[..run.args.len() - 1], &run.outcome?].concat())));
            add(body, inputs);
        }
        if matches!(usage, Usage::Spec | Usage::Both) {
            let (value, _) = lower(&format!("spec fn f({params}) -> {returns} {{ {text} }}")).expect("it lowers");
            let mut inputs = inputs_for(&value);
            // At L4 an exact shift by 64 or more is left unspecified, so nothing is proved of it.
            let is_long = |by: &Value| matches!(by, Value::Int(by) if *by >= 64.into());
            if ["<< b", ">> b", "<< n", ">> n"].iter().any(|shift| text.ends_with(shift)) {
                inputs.retain(|args| !args.last().is_some_and(is_long));
            }
            let values: Vec<Value> =
                readings(&value.unit, &inputs).into_iter().filter_map(|it| it.interpreted).collect();
            let pairs = inputs.iter().zip(readings(&value.unit, &inputs)).flat_map(|(args, reading)| {
                [reading.interpreted, values.first().cloned()]
                    .into_iter()
                    .flatten()
                    .map(|wanted| [args.clone(), vec![wanted]].concat())
            });
            let (inputs, tag) =
                (Vec::from_iter(pairs), ["@bv8", "@bv32", "@bv64", "@bv16(nowrap)"][(seed as usize + text.len()) % 4]);
            let wanted = if returns == "INT" { "int" } else { returns };
            for tag in ["", tag] {
                let lemma =
                    lower(&format!("lemma f({params}wanted: {wanted}) req true ens{tag} ({text}) == wanted {{}}"));
                // A tag cannot read all that a plain clause can.
                assert!(lemma.is_some() || !tag.is_empty(), "{text} does not lower");
                lemma.into_iter().for_each(|lemma| add(lemma, inputs.clone()));
            }
        }
    }
    cases
}
