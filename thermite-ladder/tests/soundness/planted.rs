//! The test of generated programs catches a faulty generator of obligations. The prover is handed a doctored unit,
//! which has the effect of the fault, while the interpreter runs the real one.

use std::sync::Arc;

use thermite_ladder::{
    ir::{Expr, ExprKind, Subject, Unit},
    solver::Solver,
};

use crate::{
    bench,
    programs::{CASES, Trials},
    with_deep_stack,
};

#[test]
fn a_loop_that_misses_writes_through_mut_arguments_is_caught() {
    assert_caught(|unit| {
        inside_loops(unit, |expr| {
            let ExprKind::Call(_, args) = &mut expr.kind else { return };
            for arg in args {
                // A write to a temporary goes unseen.
                if let ExprKind::BorrowMut(place) = &mut arg.kind {
                    place.kind = ExprKind::Block(Vec::new(), Some(place.clone()));
                }
            }
        });
    });
}

#[test]
fn a_loop_that_is_only_left_by_its_condition_is_caught() {
    assert_caught(|unit| {
        inside_loops(unit, |expr| {
            if expr.kind == ExprKind::Break {
                expr.kind = ExprKind::Continue;
            }
        });
    });
}

#[test]
fn a_struct_invariant_that_is_never_asked_for_is_caught() {
    assert_caught(|unit| unit.definitions.invariants.clear());
}

fn assert_caught(doctor: impl Fn(&mut Unit) + Sync) {
    with_deep_stack(|| {
        let faulty_prover = |unit: &Unit, solver: &dyn Solver| {
            let mut doctored = unit.clone();
            doctor(&mut doctored);
            // Where the fault changes nothing, nothing is claimed, which saves the proof.
            (doctored != *unit).then(|| bench::unproved(&doctored, solver))
        };
        let mut trials = Trials::new(&faulty_prover);
        let caught = (0..CASES).find(|&seed| trials.try_case(seed).is_err());
        println!("caught by case {caught:?}");
        assert!(caught.is_some(), "no case shows the fault");
    });
}

fn inside_loops(unit: &mut Unit, change: fn(&mut Expr)) {
    fn visit(expr: &mut Expr, is_inside: bool, change: fn(&mut Expr)) {
        let is_loop = matches!(expr.kind, ExprKind::Loop(_));
        expr.each_child_mut(|child| visit(child, is_inside || is_loop, change));
        if is_inside {
            change(expr);
        }
    }
    if let Subject::Callable { body, .. } = &mut unit.subject {
        visit(&mut Arc::make_mut(body).expr, false, change);
    }
}
