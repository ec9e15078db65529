//! Z3, in this process.
//!
//! It is called through its C interface. The `z3` crate would link it at build time, and cannot say that SMT-LIB text did
//! not parse, or report each instance of a quantifier. Our terms go as text, so that a query can be cached and sent to a process.

mod api;
mod library;
mod pin;
mod watchdog;

use std::{
    cell::Cell,
    collections::BTreeMap,
    ffi::{CStr, CString, c_void},
    path::Path,
};

use self::api::*;
use super::{Answer, Checkpoint, Outcome, Query, Solver, Strategy};
use crate::ir::Value;

/// Z3's library, once it has been loaded.
#[derive(Clone, Debug)]
pub struct Z3 {
    version: &'static str,
    path: Option<&'static Path>,
}

impl Z3 {
    /// The release of the Python package `z3-solver` that holds the right library.
    pub const RELEASE: &str = pin::RELEASE;

    /// Fails if no library is found of the version that budgets and triggers were tuned for.
    pub fn new() -> Result<Z3, String> {
        let loaded = library::loaded()?;
        Ok(Z3 { version: &loaded.version, path: loaded.path.as_deref() })
    }

    /// Such as `z3 5.5.0`.
    pub fn version(&self) -> &str {
        self.version
    }

    /// Where it was found; `None` for the copy inside this program.
    pub fn path(&self) -> Option<&Path> {
        self.path
    }

    /// The cap is shared by all queries of the process, so only a worker sets it.
    pub(super) fn cap_process_memory(&self, megabytes: u32) {
        let value = CString::new(megabytes.to_string()).expect("digits hold no NUL");
        // SAFETY: both strings are NUL-terminated and outlive the call.
        unsafe { Z3_global_param_set(c"memory_max_size".as_ptr(), value.as_ptr()) };
    }
}

impl Solver for Z3 {
    fn solve(&self, query: &Query) -> Answer {
        self.solve_watched(query, &|| {})
    }

    fn solve_watched(&self, query: &Query, checkpoint: Checkpoint) -> Answer {
        // A fresh context for each query: a reused one makes verdicts depend on what was asked before.
        let answer = Context::new().and_then(|context| context.solve(query, checkpoint));
        answer.unwrap_or(Answer::bare(Outcome::Stopped))
    }

    fn z3(&self) -> Option<&Z3> {
        Some(self)
    }
}

/// Owns a context and every object made in it, and knows the work done there so far. Each `None` below is Z3 out of memory, or interrupted.
pub(super) struct Context(Z3_context, Cell<u64>);

// SAFETY: Z3 ties a context to no thread, and asks only that one use it at a time.
unsafe impl Send for Context {}

// SAFETY, for all the calls below: the context is live and used by one thread, every object passed to it was made
// in it and has had its count raised, and every string is NUL-terminated and outlives the call.
impl Context {
    pub(super) fn new() -> Option<Context> {
        unsafe {
            let config = Z3_mk_config()?;
            let context = Z3_mk_context(config);
            Z3_del_config(config);
            Z3_set_error_handler(context?, None);
            Some(Context(context?, Cell::new(0)))
        }
    }

    pub(super) fn solve(&self, query: &Query, checkpoint: Checkpoint) -> Option<Answer> {
        unsafe { watchdog::watch(self.0, checkpoint, || self.answer(query)) }?
    }

    fn answer(&self, query: &Query) -> Option<Answer> {
        let refused = |why: String| (!is_a_backstop(&why)).then(|| Answer::bare(Outcome::Refused(why)));
        let Ok(text) = CString::new(query.text.as_str()) else { return refused("a NUL byte".into()) };
        if query.strategy == Strategy::Cvc5 {
            return refused("it is meant for cvc5".into());
        }
        let solver = self.solver(query)?;
        let mut tally = Tally { context: self.0, instances: BTreeMap::new() };
        if query.profile {
            // SAFETY: `tally` outlives the solver, and nothing else touches it until the check has returned.
            unsafe { Z3_solver_register_on_clause(self.0, solver, (&raw mut tally).cast(), Some(count_instance)) };
        }
        if let Some(error) = self.error() {
            return refused(error);
        }
        // A parse error is otherwise swallowed, and the answer is then sat.
        unsafe { Z3_solver_from_string(self.0, solver, text.as_ptr()) };
        if let Some(error) = self.error() {
            return refused(error);
        }
        let verdict = unsafe { Z3_solver_check(self.0, solver) };
        let failed = self.error().is_some();
        let total = self.work(solver)?;
        let work = total.saturating_sub(self.1.replace(total));
        let outcome = match verdict {
            Z3_L_FALSE if !failed => Outcome::Unsat,
            Z3_L_TRUE if !failed => Outcome::Sat,
            _ if work >= query.budget => Outcome::OutOfBudget,
            _ if failed => Outcome::Stopped,
            _ => {
                let reason = unsafe { owned(Z3_solver_get_reason_unknown(self.0, solver)) };
                if is_a_backstop(&reason) { Outcome::Stopped } else { Outcome::GaveUp }
            }
        };
        let has_model = query.probes > 0 && matches!(outcome, Outcome::Sat | Outcome::GaveUp);
        let model = has_model.then(|| self.model(solver, query.probes)).flatten().unwrap_or_default();
        unsafe { Z3_solver_dec_ref(self.0, solver) };
        Some(Answer { outcome, model, work, instances: tally.instances.into_iter().collect() })
    }

    fn solver(&self, query: &Query) -> Option<Z3_solver> {
        let (steps, last): (&[&CStr], _) = match query.strategy {
            Strategy::Core | Strategy::Activity | Strategy::Simplex | Strategy::Cvc5 => (&[], c"smt"),
            Strategy::Preprocessed => (&[c"simplify", c"propagate-values", c"solve-eqs", c"simplify"], c"smt"),
            Strategy::BitBlast => (&[], c"qfbv"),
            Strategy::Nlsat => (&[], c"qfnra-nlsat"),
        };
        let clock = u64::try_from(query.backstop().as_millis()).unwrap_or(u64::MAX);
        let follows_structure = matches!(query.strategy, Strategy::Core | Strategy::Simplex);
        let numbers = [
            (c"rlimit", query.budget.max(1)),
            (c"timeout", clock),
            (c"random_seed", query.seed.into()),
            (c"case_split", if follows_structure { 3 } else { 1 }),
            (c"arith.solver", if query.strategy == Strategy::Simplex { 2 } else { 6 }),
        ];
        let switches = [
            (c"mbqi", false),
            (c"auto_config", false),
            (c"ctrl_c", false),
            (c"delay_units", follows_structure),
            (c"candidate_models", query.probes > 0),
        ];
        unsafe {
            let mut tactic = Z3_mk_tactic(self.0, last.as_ptr())?;
            Z3_tactic_inc_ref(self.0, tactic);
            for step in steps.iter().rev() {
                let first = Z3_mk_tactic(self.0, step.as_ptr())?;
                Z3_tactic_inc_ref(self.0, first);
                let both = Z3_tactic_and_then(self.0, first, tactic)?;
                Z3_tactic_inc_ref(self.0, both);
                Z3_tactic_dec_ref(self.0, first);
                Z3_tactic_dec_ref(self.0, tactic);
                tactic = both;
            }
            // A tactic does not tell of its clauses, so a profile takes the bare core.
            let solver =
                if query.profile { Z3_mk_simple_solver(self.0) } else { Z3_mk_solver_from_tactic(self.0, tactic) }?;
            Z3_solver_inc_ref(self.0, solver);
            Z3_tactic_dec_ref(self.0, tactic);
            let params = Z3_mk_params(self.0)?;
            Z3_params_inc_ref(self.0, params);
            // nlsat takes the limits, and refuses the core's parameters.
            let is_core = query.strategy != Strategy::Nlsat;
            for (name, value) in numbers.into_iter().take(if is_core { usize::MAX } else { 2 }) {
                let value = u32::try_from(value).unwrap_or(u32::MAX);
                Z3_params_set_uint(self.0, params, Z3_mk_string_symbol(self.0, name.as_ptr())?, value);
            }
            for (name, value) in switches.into_iter().filter(|(name, _)| is_core || *name == c"ctrl_c") {
                Z3_params_set_bool(self.0, params, Z3_mk_string_symbol(self.0, name.as_ptr())?, value);
            }
            Z3_solver_set_params(self.0, solver, params);
            Some(solver)
        }
    }

    fn error(&self) -> Option<String> {
        let code = unsafe { Z3_get_error_code(self.0) };
        (code != Z3_OK).then(|| unsafe { owned(Z3_get_error_msg(self.0, code)) })
    }

    fn work(&self, solver: Z3_solver) -> Option<u64> {
        unsafe {
            let stats = Z3_solver_get_statistics(self.0, solver)?;
            Z3_stats_inc_ref(self.0, stats);
            let is_work = |&entry: &u32| owned(Z3_stats_get_key(self.0, stats, entry)) == "rlimit count";
            let work = (0..Z3_stats_size(self.0, stats)).find(is_work).map_or(0, |entry| {
                if Z3_stats_is_uint(self.0, stats, entry) {
                    Z3_stats_get_uint_value(self.0, stats, entry).into()
                } else {
                    Z3_stats_get_double_value(self.0, stats, entry) as u64
                }
            });
            Z3_stats_dec_ref(self.0, stats);
            Some(work)
        }
    }

    fn model(&self, solver: Z3_solver, probes: usize) -> Option<Vec<Option<Value>>> {
        let mut values = vec![None; probes];
        unsafe {
            let model = Z3_solver_get_model(self.0, solver)?;
            Z3_model_inc_ref(self.0, model);
            for index in 0..Z3_model_get_num_consts(self.0, model) {
                let constant = Z3_model_get_const_decl(self.0, model, index)?;
                let name = owned(Z3_get_symbol_string(self.0, Z3_get_decl_name(self.0, constant)?));
                let probe = name.strip_prefix('p').and_then(|digits| digits.parse::<usize>().ok());
                if let Some(slot) = probe.and_then(|probe| values.get_mut(probe)) {
                    *slot = Z3_model_get_const_interp(self.0, model, constant).and_then(|ast| self.scalar(ast));
                }
            }
            Z3_model_dec_ref(self.0, model);
        }
        Some(values)
    }

    fn scalar(&self, ast: Z3_ast) -> Option<Value> {
        unsafe {
            match Z3_get_bool_value(self.0, ast) {
                Z3_L_TRUE => Some(Value::Bool(true)),
                Z3_L_FALSE => Some(Value::Bool(false)),
                _ if Z3_is_numeral_ast(self.0, ast) => {
                    let numeral = owned(Z3_get_numeral_string(self.0, ast));
                    Some(numeral.parse().map_or_else(|_| Value::string(numeral.as_bytes()), Value::Int))
                }
                _ if Z3_is_algebraic_number(self.0, ast) => {
                    let digits = owned(Z3_get_numeral_decimal_string(self.0, ast, 6));
                    Some(Value::string(digits.replace('?', "...").as_bytes()))
                }
                _ => None,
            }
        }
    }
}

fn is_a_backstop(reason: &str) -> bool {
    ["timeout", "canceled", "memory", "bad_alloc", "interrupted"].iter().any(|word| reason.contains(word))
}

struct Tally {
    context: Z3_context,
    instances: BTreeMap<u32, u64>,
}

/// Z3 calls this for each clause that it adds. The hint of an instance has the quantifier as its first argument.
///
/// # Safety
/// `tally` points to a [`Tally`] of the context that `hint` belongs to.
unsafe extern "C" fn count_instance(tally: *mut c_void, hint: Z3_ast, _: u32, _: *const u32, _: *const c_void) {
    let Tally { context, instances } = unsafe { &mut *tally.cast::<Tally>() };
    let label = || unsafe {
        let app = Z3_is_app(*context, hint).then(|| Z3_to_app(*context, hint))??;
        let first = (Z3_get_app_num_args(*context, app) > 0).then(|| Z3_get_app_arg(*context, app, 0))??;
        let id = (Z3_get_ast_kind(*context, first) == Z3_QUANTIFIER_AST)
            .then(|| Z3_get_quantifier_id(*context, first))??;
        owned(Z3_get_symbol_string(*context, id)).strip_prefix('q')?.parse().ok()
    };
    if let Some(label) = label() {
        *instances.entry(label).or_default() += 1;
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        unsafe { Z3_del_context(self.0) };
    }
}

/// # Safety
/// `text` is null or NUL-terminated.
unsafe fn owned(text: Z3_string) -> String {
    if text.is_null() { String::new() } else { unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned() }
}
