//! Conveniences on clauses, effects and loops.

use smol_str::SmolStr;

use super::*;

impl Clause {
    pub fn expr(&self) -> Option<Expr> {
        support::child(self.syntax())
    }

    pub fn tag(&self) -> Option<BvTag> {
        support::child(self.syntax())
    }
}

impl BvTag {
    /// 8, 16, 32 or 64.
    pub fn width(&self) -> Option<u32> {
        self.name_ref()?.text().strip_prefix("bv")?.parse().ok()
    }

    pub fn is_nowrap(&self) -> bool {
        self.nowrap_token().is_some()
    }
}

impl FxClause {
    pub fn is_pure(&self) -> bool {
        self.pure_token().is_some()
    }

    /// Whether the row is `*`.
    pub fn is_everything(&self) -> bool {
        self.star_token().is_some()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum EffectKind {
    Read,
    Write,
    Net,
    Platform,
    Alloc,
    Time,
    Rand,
    Panic,
    Diverge,
    Term,
}

impl EffectKind {
    pub fn from_name(name: &str) -> Option<Self> {
        Some(match name {
            "read" => Self::Read,
            "write" => Self::Write,
            "net" => Self::Net,
            "platform" => Self::Platform,
            "alloc" => Self::Alloc,
            "time" => Self::Time,
            "rand" => Self::Rand,
            "panic" => Self::Panic,
            "diverge" => Self::Diverge,
            "term" => Self::Term,
            _ => return None,
        })
    }

    pub fn has_target(self) -> bool {
        matches!(self, Self::Read | Self::Write | Self::Net | Self::Platform)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum EffectTarget {
    Name(SmolStr),
    /// A path or a host. Bytes that are not UTF-8 become U+FFFD.
    String(String),
}

impl Effect {
    pub fn kind(&self) -> Option<EffectKind> {
        EffectKind::from_name(&self.name_ref()?.text())
    }

    pub fn target(&self) -> Option<EffectTarget> {
        match self.target_name() {
            Some(name) => Some(EffectTarget::Name(name.text())),
            None => self.target_literal()?.lossy_string().map(EffectTarget::String),
        }
    }
}

impl AnyLoop {
    pub fn invs(&self) -> AstChildren<InvClause> {
        support::children(self.syntax())
    }

    pub fn dec(&self) -> Option<DecClause> {
        support::child(self.syntax())
    }

    pub fn body(&self) -> Option<Block> {
        support::child(self.syntax())
    }
}
