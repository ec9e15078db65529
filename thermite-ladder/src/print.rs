//! The core form and its values as Thermite text, for messages.

mod pattern;
mod read;
mod value;

pub(crate) use self::{
    read::read,
    value::{show, variant_name},
};
use crate::ir::{
    ArithOp, BinaryOp, BitOp, CompareOp, Definitions, Domain, Expr, ExprKind, Local, LocalId, LogicOp, Quantifier,
    Scheme, SchemeKind, ShiftOp, Ty, UnaryOp,
    builtin::{Builtin, Owner, PRELUDE_PREFIX, method_name},
};

/// How tightly a form binds.
pub(crate) type Level = u8;
pub(crate) const LOOSEST: Level = 0;
pub(crate) const CONJUNCT: Level = 3;
/// An operand of a comparison.
pub(crate) const COMPARED: Level = 6;
pub(crate) const TERM: Level = 10;
pub(crate) const FACTOR: Level = 11;
const CAST: Level = 12;
const PREFIX: Level = 13;
pub(crate) const POSTFIX: Level = 14;

/// Gives the text to print in place of an expression, if any.
pub(crate) type Rewrite<'a> = &'a dyn Fn(&Expr) -> Option<(String, Level)>;

/// Prints on one line. Statements, arms and loops are left out as `..`: the source line shows them.
#[derive(Clone, Copy)]
pub(crate) struct Printer<'a> {
    definitions: &'a Definitions,
    locals: &'a [Local],
    rewrite: Option<Rewrite<'a>>,
    is_in_full: bool,
}

impl<'a> Printer<'a> {
    pub(crate) fn new(definitions: &'a Definitions, locals: &'a [Local]) -> Printer<'a> {
        Printer { definitions, locals, rewrite: None, is_in_full: false }
    }

    /// For a spec without blocks that is to stand in a program: with its arms, and a `&` on each slice that is passed.
    pub(crate) fn in_full(self) -> Printer<'a> {
        Printer { is_in_full: true, ..self }
    }

    pub(crate) fn rewriting(self, rewrite: Rewrite<'a>) -> Printer<'a> {
        Printer { rewrite: Some(rewrite), ..self }
    }

    pub(crate) fn expr(&self, expr: &Expr) -> String {
        self.at(expr, LOOSEST)
    }

    /// In parentheses unless it binds at least as tightly as `level`.
    pub(crate) fn at(&self, expr: &Expr, level: Level) -> String {
        let (text, binds) = self.form(expr);
        if binds < level { format!("({text})") } else { text }
    }

    fn list<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> String {
        exprs.into_iter().map(|expr| self.argument(expr)).collect::<Vec<_>>().join(", ")
    }

    fn argument(&self, expr: &Expr) -> String {
        let is_borrowed = self.is_in_full && matches!(expr.kind, ExprKind::Slice(..));
        format!("{}{}", if is_borrowed { "&" } else { "" }, self.expr(expr))
    }

    fn name(&self, local: LocalId) -> &str {
        &self.locals[local.index()].name
    }

    pub(crate) fn form(&self, expr: &Expr) -> (String, Level) {
        if let Some(rewritten) = self.rewrite.and_then(|rewrite| rewrite(expr)) {
            return rewritten;
        }
        let bound = |bound: &Option<Box<Expr>>| bound.as_ref().map_or_else(String::new, |bound| self.expr(bound));
        let text = match &expr.kind {
            ExprKind::Bool(value) => value.to_string(),
            ExprKind::Int(value) => return (value.to_string(), if *value < 0.into() { PREFIX } else { POSTFIX }),
            ExprKind::Str(bytes) => value::quoted(bytes),
            ExprKind::Const(name, _) => name.to_string(),
            ExprKind::Local(local) => self.name(*local).to_owned(),
            ExprKind::Old(param) => format!("old({})", self.name(*param)),
            ExprKind::Field(base, field) => format!("{}.{}", self.at(base, POSTFIX), self.field(&base.ty, *field)),
            ExprKind::Index(base, index) => format!("{}[{}]", self.at(base, POSTFIX), self.expr(index)),
            ExprKind::Slice(base, from, to) => format!("{}[{}..{}]", self.at(base, POSTFIX), bound(from), bound(to)),
            ExprKind::Borrow(inner) | ExprKind::Deref(inner) | ExprKind::BorrowMut(inner) => return self.form(inner),
            ExprKind::Unary(op, operand) => {
                return (
                    format!("{}{}", if *op == UnaryOp::Neg { '-' } else { '!' }, self.at(operand, PREFIX)),
                    PREFIX,
                );
            }
            ExprKind::Binary(op, left, right) => return self.binary(*op, left, right),
            ExprKind::Cast(operand, to) => return (format!("{} as {}", self.at(operand, CAST), to.name()), CAST),
            ExprKind::Is(operand, variant) => {
                let variant = value::variant_name(&operand.ty, *variant, self.definitions);
                return (format!("{} is {variant}", self.at(operand, COMPARED)), COMPARED - 1);
            }
            ExprKind::Construct { variant, fields, base } => {
                let fields = fields.iter().map(|(position, field)| (*position, self.expr(field))).collect();
                value::construct(&expr.ty, *variant, fields, base.as_ref().map(|b| self.expr(b)), self.definitions)
            }
            ExprKind::Array(elements) => format!("[{}]", self.list(elements)),
            ExprKind::Repeat(element, count) => format!("[{}; {count}]", self.expr(element)),
            ExprKind::Call(name, args) | ExprKind::SpecCall(name, args) | ExprKind::LemmaCall(name, args) => {
                self.call(name, args)
            }
            ExprKind::Builtin(builtin, args) => self.builtin(*builtin, args),
            ExprKind::Quantifier(quantifier) => return self.quantifier(quantifier),
            ExprKind::Scheme(scheme) => self.scheme(scheme),
            ExprKind::Block(statements, Some(tail)) if statements.is_empty() => return self.form(tail),
            ExprKind::Block(..) => "{ .. }".to_owned(),
            ExprKind::If(condition, then, otherwise) => {
                let otherwise =
                    otherwise.as_ref().map_or_else(String::new, |e| format!(" else {{ {} }}", self.expr(e)));
                return (format!("if {} {{ {} }}{otherwise}", self.expr(condition), self.expr(then)), LOOSEST);
            }
            ExprKind::Match(scrutinee, arms) => {
                let arms = if self.is_in_full { self.arms(arms) } else { "..".to_owned() };
                return (format!("match {} {{ {arms} }}", self.expr(scrutinee)), LOOSEST);
            }
            ExprKind::Loop(_) => "loop { .. }".to_owned(),
            ExprKind::Break => "break".to_owned(),
            ExprKind::Continue => "continue".to_owned(),
            ExprKind::Return(value) => return (format!("return {}", bound(value)).trim_end().to_owned(), LOOSEST),
            ExprKind::Hole(number) => format!("?{number}"),
        };
        (text, POSTFIX)
    }

    fn field(&self, ty: &Ty, field: u32) -> String {
        match ty.peeled() {
            Ty::Struct(name, _) => self.definitions.types[name].variants[0].fields[field as usize].name.to_string(),
            _ => field.to_string(),
        }
    }

    fn binary(&self, op: BinaryOp, left: &Expr, right: &Expr) -> (String, Level) {
        let (symbol, level) = spelling(op);
        let (left_level, right_level) = match op {
            BinaryOp::Logic(LogicOp::Implies) => (level + 1, level),
            BinaryOp::Compare(_) => (COMPARED, COMPARED),
            _ => (level, level + 1),
        };
        (format!("{} {symbol} {}", self.at(left, left_level), self.at(right, right_level)), level)
    }

    fn call(&self, name: &str, args: &[Expr]) -> String {
        let name = crate::ir::generics::item_of(name);
        let Some(builtin) = name.strip_prefix(PRELUDE_PREFIX) else { return format!("{name}({})", self.list(args)) };
        match (method_name(builtin), args) {
            (Some(method), [receiver, rest @ ..]) => {
                let receiver = if let ExprKind::BorrowMut(place) = &receiver.kind { place.peeled() } else { receiver };
                format!("{}.{method}({})", self.at(receiver, POSTFIX), self.list(rest))
            }
            _ => format!("{builtin}({})", self.list(args)),
        }
    }

    fn builtin(&self, builtin: Builtin, args: &[Expr]) -> String {
        let row = builtin.row();
        match (row.owner, args) {
            (Owner::Path(ty), _) => format!("{ty}::{}({})", row.name, self.list(args)),
            (Owner::Free | Owner::Nobody, _) | (_, []) => format!("{}({})", row.name, self.list(args)),
            (_, [receiver, rest @ ..]) => format!("{}.{}({})", self.at(receiver, POSTFIX), row.name, self.list(rest)),
        }
    }

    fn quantifier(&self, quantifier: &Quantifier) -> (String, Level) {
        let (binder, body) = (self.name(quantifier.binder), self.expr(&quantifier.body));
        let name = quantifier.name();
        let args = match &quantifier.domain {
            Domain::Indices(sequence) => {
                return (format!("{name} ({binder}: usize) in ({}). {body}", self.expr(sequence)), LOOSEST);
            }
            Domain::Elements(sequence) => self.argument(sequence),
            Domain::Keys(map) => self.expr(map),
            Domain::Below(a, b) | Domain::From(a, b) | Domain::Range(a, b) => self.list([a, b]),
        };
        (format!("{name}({args}, |{binder}| {body})"), POSTFIX)
    }

    fn scheme(&self, scheme: &Scheme) -> String {
        let (list, element, body) = (self.expr(&scheme.list), self.name(scheme.element), self.expr(&scheme.body));
        match &scheme.kind {
            SchemeKind::Fold { start, accumulator } => {
                format!("fold({list}, {}, |{element}, {}| {body})", self.expr(start), self.name(*accumulator))
            }
            SchemeKind::Traverse { accumulator } => {
                format!("traverse({list}, |{element}, {}| {body})", self.name(*accumulator))
            }
            SchemeKind::Map => format!("map({list}, |{element}| {body})"),
            SchemeKind::ForAll => format!("for_all({list}, |{element}| {body})"),
            SchemeKind::Exists => format!("exists({list}, |{element}| {body})"),
        }
    }
}

pub(crate) fn spelling(op: BinaryOp) -> (&'static str, Level) {
    match op {
        BinaryOp::Logic(LogicOp::Implies) => ("==>", 1),
        BinaryOp::Logic(LogicOp::Or) => ("||", 2),
        BinaryOp::Logic(LogicOp::And) => ("&&", CONJUNCT),
        BinaryOp::Compare(CompareOp::Eq) => ("==", 4),
        BinaryOp::Compare(CompareOp::Ne) => ("!=", 4),
        BinaryOp::Compare(CompareOp::Lt) => ("<", 4),
        BinaryOp::Compare(CompareOp::Le) => ("<=", 4),
        BinaryOp::Compare(CompareOp::Gt) => (">", 4),
        BinaryOp::Compare(CompareOp::Ge) => (">=", 4),
        BinaryOp::Bit(BitOp::Or) => ("|", COMPARED),
        BinaryOp::Bit(BitOp::Xor) => ("^", 7),
        BinaryOp::Bit(BitOp::And) => ("&", 8),
        BinaryOp::Shift(ShiftOp::Left) => ("<<", 9),
        BinaryOp::Shift(ShiftOp::Right) => (">>", 9),
        BinaryOp::Arith(ArithOp::Add) => ("+", TERM),
        BinaryOp::Arith(ArithOp::Sub) => ("-", TERM),
        BinaryOp::Arith(ArithOp::Mul) => ("*", FACTOR),
        BinaryOp::Arith(ArithOp::Div) => ("/", FACTOR),
        BinaryOp::Arith(ArithOp::Rem) => ("%", FACTOR),
    }
}
