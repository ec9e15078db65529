//! The part of Z3's C interface that is used, bound at run time.
#![allow(non_camel_case_types, non_snake_case)]

use std::{
    ffi::{c_char, c_int, c_void},
    ptr::NonNull,
};

use libloading::Library;

macro_rules! handles {
    ($($name:ident)*) => {
        $(#[derive(Clone, Copy, PartialEq)] #[repr(transparent)] pub(in crate::solver) struct $name(NonNull<c_void>);)*
    };
}
handles!(Z3_app Z3_ast Z3_config Z3_context Z3_func_decl Z3_model Z3_params Z3_solver Z3_stats Z3_symbol Z3_tactic);

pub(super) type Z3_string = *const c_char;
type OnClause = unsafe extern "C" fn(*mut c_void, Z3_ast, u32, *const u32, *const c_void);
type OnError = unsafe extern "C" fn(Z3_context, c_int);

pub(super) const Z3_L_FALSE: c_int = -1;
pub(super) const Z3_L_TRUE: c_int = 1;
pub(super) const Z3_OK: c_int = 0;
pub(super) const Z3_QUANTIFIER_AST: c_int = 3;

macro_rules! functions {
    ($($name:ident($($argument:ident: $ty:ty),*) $(-> $result:ty)?;)*) => {
        pub(super) struct Api {
            $($name: unsafe extern "C" fn($($ty),*) $(-> $result)?,)*
            _library: Library,
        }

        impl Api {
            /// # Safety
            /// The library is the version of Z3 that has these signatures.
            pub(super) unsafe fn of(library: Library) -> Result<Api, libloading::Error> {
                Ok(Api { $($name: *unsafe { library.get(stringify!($name).as_bytes()) }?,)* _library: library })
            }
        }

        $(pub(super) unsafe fn $name($($argument: $ty),*) $(-> $result)? {
            unsafe { (super::library::loaded().expect("a `Z3` was made first").api.$name)($($argument),*) }
        })*
    };
}

functions! {
    Z3_global_param_set(name: Z3_string, value: Z3_string);
    Z3_mk_config() -> Option<Z3_config>;
    Z3_del_config(config: Z3_config);
    Z3_mk_context(config: Z3_config) -> Option<Z3_context>;
    Z3_del_context(c: Z3_context);
    Z3_interrupt(c: Z3_context);
    Z3_set_error_handler(c: Z3_context, handler: Option<OnError>);
    Z3_get_error_code(c: Z3_context) -> c_int;
    Z3_get_error_msg(c: Z3_context, code: c_int) -> Z3_string;

    Z3_mk_string_symbol(c: Z3_context, name: Z3_string) -> Option<Z3_symbol>;
    Z3_get_symbol_string(c: Z3_context, symbol: Z3_symbol) -> Z3_string;
    Z3_mk_params(c: Z3_context) -> Option<Z3_params>;
    Z3_params_inc_ref(c: Z3_context, params: Z3_params);
    Z3_params_set_bool(c: Z3_context, params: Z3_params, name: Z3_symbol, value: bool);
    Z3_params_set_uint(c: Z3_context, params: Z3_params, name: Z3_symbol, value: u32);

    Z3_mk_tactic(c: Z3_context, name: Z3_string) -> Option<Z3_tactic>;
    Z3_tactic_and_then(c: Z3_context, first: Z3_tactic, second: Z3_tactic) -> Option<Z3_tactic>;
    Z3_tactic_inc_ref(c: Z3_context, tactic: Z3_tactic);
    Z3_tactic_dec_ref(c: Z3_context, tactic: Z3_tactic);

    Z3_mk_simple_solver(c: Z3_context) -> Option<Z3_solver>;
    Z3_mk_solver_from_tactic(c: Z3_context, tactic: Z3_tactic) -> Option<Z3_solver>;
    Z3_solver_inc_ref(c: Z3_context, solver: Z3_solver);
    Z3_solver_dec_ref(c: Z3_context, solver: Z3_solver);
    Z3_solver_set_params(c: Z3_context, solver: Z3_solver, params: Z3_params);
    Z3_solver_register_on_clause(c: Z3_context, solver: Z3_solver, state: *mut c_void, callback: Option<OnClause>);
    Z3_solver_from_string(c: Z3_context, solver: Z3_solver, text: Z3_string);
    Z3_solver_check(c: Z3_context, solver: Z3_solver) -> c_int;
    Z3_solver_get_reason_unknown(c: Z3_context, solver: Z3_solver) -> Z3_string;
    Z3_solver_get_statistics(c: Z3_context, solver: Z3_solver) -> Option<Z3_stats>;
    Z3_solver_get_model(c: Z3_context, solver: Z3_solver) -> Option<Z3_model>;

    Z3_stats_inc_ref(c: Z3_context, stats: Z3_stats);
    Z3_stats_dec_ref(c: Z3_context, stats: Z3_stats);
    Z3_stats_size(c: Z3_context, stats: Z3_stats) -> u32;
    Z3_stats_get_key(c: Z3_context, stats: Z3_stats, entry: u32) -> Z3_string;
    Z3_stats_is_uint(c: Z3_context, stats: Z3_stats, entry: u32) -> bool;
    Z3_stats_get_uint_value(c: Z3_context, stats: Z3_stats, entry: u32) -> u32;
    Z3_stats_get_double_value(c: Z3_context, stats: Z3_stats, entry: u32) -> f64;

    Z3_model_inc_ref(c: Z3_context, model: Z3_model);
    Z3_model_dec_ref(c: Z3_context, model: Z3_model);
    Z3_model_get_num_consts(c: Z3_context, model: Z3_model) -> u32;
    Z3_model_get_const_decl(c: Z3_context, model: Z3_model, index: u32) -> Option<Z3_func_decl>;
    Z3_model_get_const_interp(c: Z3_context, model: Z3_model, constant: Z3_func_decl) -> Option<Z3_ast>;
    Z3_get_decl_name(c: Z3_context, constant: Z3_func_decl) -> Option<Z3_symbol>;

    Z3_get_ast_kind(c: Z3_context, ast: Z3_ast) -> c_int;
    Z3_get_bool_value(c: Z3_context, ast: Z3_ast) -> c_int;
    Z3_is_numeral_ast(c: Z3_context, ast: Z3_ast) -> bool;
    Z3_is_algebraic_number(c: Z3_context, ast: Z3_ast) -> bool;
    Z3_get_numeral_string(c: Z3_context, ast: Z3_ast) -> Z3_string;
    Z3_get_numeral_decimal_string(c: Z3_context, ast: Z3_ast, precision: u32) -> Z3_string;
    Z3_is_app(c: Z3_context, ast: Z3_ast) -> bool;
    Z3_to_app(c: Z3_context, ast: Z3_ast) -> Option<Z3_app>;
    Z3_get_app_num_args(c: Z3_context, app: Z3_app) -> u32;
    Z3_get_app_arg(c: Z3_context, app: Z3_app, index: u32) -> Option<Z3_ast>;
    Z3_get_quantifier_id(c: Z3_context, quantifier: Z3_ast) -> Option<Z3_symbol>;
}

/// The major, minor and build numbers. Every release of Z3 has this function.
pub(super) fn version(library: &Library) -> Result<[u32; 3], libloading::Error> {
    type GetVersion = unsafe extern "C" fn(&mut u32, &mut u32, &mut u32, &mut u32);
    let [mut major, mut minor, mut build, mut revision] = [0; 4];
    // SAFETY: that is its signature.
    unsafe { library.get::<GetVersion>(b"Z3_get_version")?(&mut major, &mut minor, &mut build, &mut revision) };
    Ok([major, minor, build])
}
