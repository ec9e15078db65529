//! The prelude's `Reader` and `Writer`, and what they stand for as the parameters of an entry.

use super::{Contract, Effect, Effects, Param, Resource, Ty};

pub const READER: &str = "builtin::Reader";
pub const WRITER: &str = "builtin::Writer";
pub(crate) const UNREAD: &str = "builtin::unread";

pub fn is_stream_name(name: &str) -> bool {
    name == READER || name == WRITER
}

impl Ty {
    pub fn is_stream(&self) -> bool {
        matches!(self.peeled(), Ty::Struct(name, _) if is_stream_name(name))
    }
}

/// What a binary passes for a parameter of an entry that takes a stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Input,
    Output,
    Errors,
    Arguments,
}

/// Why a fn cannot be an entry.
pub struct Fault {
    pub message: String,
    pub help: String,
}

impl Role {
    fn of(param: &Param) -> Option<Role> {
        match &param.ty {
            Ty::Struct(name, _) if param.mutable && name == READER => Some(Role::Input),
            Ty::Struct(name, _) if param.mutable && name == WRITER => {
                Some(if matches!(param.name.as_str(), "err" | "stderr") { Role::Errors } else { Role::Output })
            }
            Ty::Ref(inner) if *inner == Ty::Slice(Ty::String.into()).into() => Some(Role::Arguments),
            _ => None,
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Role::Input => "standard input",
            Role::Output => "standard output",
            Role::Errors => "standard error",
            Role::Arguments => "the arguments",
        }
    }

    /// The effect that the parameter stands in for, and how it is written.
    pub fn effect(self) -> Option<(Effect, &'static str)> {
        let named = |name: &str| Resource::Named(name.into());
        match self {
            Role::Input => Some((Effect::Read(named("stdin")), "read(stdin)")),
            Role::Output => Some((Effect::Write(named("stdout")), "write(stdout)")),
            Role::Errors => Some((Effect::Write(named("stderr")), "write(stderr)")),
            Role::Arguments => None,
        }
    }
}

/// The role of each parameter; `None` if none is a stream, and the entry takes literals.
///
/// The contract is to say what the process writes. So the row must not open a second way to the same stream.
pub fn roles(contract: &Contract) -> Option<Result<Vec<Role>, Fault>> {
    contract.params.iter().any(|param| param.ty.is_stream()).then(|| checked_roles(contract))
}

fn checked_roles(Contract { params, returns, effects, .. }: &Contract) -> Result<Vec<Role>, Fault> {
    let fault = |message: String, help: &str| Err(Fault { message, help: help.into() });
    let mut roles = Vec::new();
    for param @ Param { name, .. } in params {
        let Some(role) = Role::of(param) else {
            return fault(
                format!("an entry that takes a stream has nothing to pass for `{name}`"),
                "take any of `input: &mut Reader`, `out: &mut Writer`, `err: &mut Writer` and `args: &[String]`",
            );
        };
        if let Some(twin) = roles.iter().position(|it| *it == role) {
            return fault(
                format!("`{}` and `{name}` would both be {}", params[twin].name, role.noun()),
                "take each once; a `Writer` is standard error if it is named `err` or `stderr`",
            );
        }
        if let Some((_, written)) = role.effect().filter(|(effect, _)| effects.has(effect)) {
            let written = if *effects == Effects::All { "*" } else { written };
            return fault(
                format!(
                    "`{name}` is {}, which `fx {written}` would let other code use behind the contract",
                    role.noun()
                ),
                &format!(
                    "take `{written}` out of the row, and use the methods of `{name}`, which are `pure`, in place of `print` or `read_line`"
                ),
            );
        }
        roles.push(role);
    }
    if returns.is_unit() || *returns == Ty::U8 {
        return Ok(roles);
    }
    fault(format!("an entry that takes a stream gives an exit code, and not a `{returns}`"), "return `u8`, or `()`")
}

/// Whether a part of an outcome is what `main` leaves of standard input, which nobody gets to see.
pub(crate) fn is_left_over(contract: &Contract, ty: &Ty) -> bool {
    contract.name == "main" && matches!(ty, Ty::Struct(name, _) if name == READER)
}
