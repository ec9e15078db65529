//! Lean terms with sharing: what is used twice is written once, in a `let`.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Stands in a form for the next operand.
const GAP: char = '$';

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Piece(usize);

#[derive(PartialEq, Eq, Hash)]
struct Form {
    text: String,
    operands: Vec<Piece>,
    sort: String,
    /// A variable that is in scope in the last operand.
    binds: Option<Piece>,
    free: Vec<Piece>,
}

#[derive(Default)]
pub(super) struct Text {
    forms: IndexSet<Form, FxBuildHasher>,
}

#[derive(Default)]
struct Scope {
    variable: Option<Piece>,
    lets: String,
    names: FxHashMap<Piece, String>,
}

struct Writer<'a> {
    text: &'a Text,
    uses: Vec<usize>,
    scopes: Vec<Scope>,
    named: usize,
}

impl Text {
    /// `form` has a `$` for each operand, and gets parentheses if it has any.
    pub(super) fn piece(&mut self, sort: &str, form: impl Into<String>, operands: &[Piece]) -> Piece {
        self.add(sort, form.into(), operands, None)
    }

    /// The name must be new.
    pub(super) fn variable(&mut self, name: String) -> Piece {
        let free = vec![Piece(self.forms.len())];
        Piece(
            self.forms.insert_full(Form { text: name, operands: Vec::new(), sort: String::new(), binds: None, free }).0,
        )
    }

    pub(super) fn binder(&mut self, variable: Piece, form: &str, operands: &[Piece]) -> Piece {
        self.add("Prop", form.to_owned(), operands, Some(variable))
    }

    fn add(&mut self, sort: &str, text: String, operands: &[Piece], binds: Option<Piece>) -> Piece {
        let free: IndexSet<Piece> = operands.iter().flat_map(|operand| &self.forms[operand.0].free).copied().collect();
        let free = free.into_iter().filter(|&variable| Some(variable) != binds).collect();
        Piece(self.forms.insert_full(Form { text, operands: operands.to_vec(), sort: sort.to_owned(), binds, free }).0)
    }

    /// `hypotheses → claim`, a line each.
    pub(super) fn implication(&self, hypotheses: &[Piece], claim: Piece) -> String {
        let mut writer = self.writer(hypotheses.iter().copied().chain([claim]));
        let lines: Vec<String> = hypotheses.iter().chain([&claim]).map(|&piece| writer.write(piece)).collect();
        format!("{}{}", writer.scopes[0].lets.replace("; ", ";\n    "), lines.join(" →\n    "))
    }

    pub(super) fn term(&self, piece: Piece) -> String {
        let mut writer = self.writer([piece]);
        let body = writer.write(piece);
        if writer.scopes[0].lets.is_empty() { body } else { format!("({}{body})", writer.scopes[0].lets) }
    }

    fn writer(&self, roots: impl IntoIterator<Item = Piece>) -> Writer<'_> {
        let (mut uses, mut pending) = (vec![0; self.forms.len()], Vec::from_iter(roots));
        while let Some(piece) = pending.pop() {
            uses[piece.0] += 1;
            if uses[piece.0] == 1 {
                pending.extend(&self.forms[piece.0].operands);
            }
        }
        Writer { text: self, uses, scopes: vec![Scope::default()], named: 0 }
    }
}

impl Writer<'_> {
    fn write(&mut self, piece: Piece) -> String {
        let forms = &self.text.forms;
        let form = &forms[piece.0];
        if form.operands.is_empty() {
            return form.text.clone();
        }
        let binds_it = |scope: &Scope| scope.variable.is_some_and(|variable| form.free.contains(&variable));
        let home = self.scopes.iter().rposition(binds_it).unwrap_or(0);
        if let Some(name) = self.scopes[home].names.get(&piece) {
            return name.clone();
        }
        let mut written = String::from("(");
        for (position, between) in form.text.split(GAP).enumerate() {
            written += between;
            let Some(&operand) = form.operands.get(position) else { break };
            if form.binds.is_some() && position + 1 == form.operands.len() {
                self.scopes.push(Scope { variable: form.binds, ..Scope::default() });
                let body = self.write(operand);
                written.extend(self.scopes.pop().map(|scope| scope.lets).into_iter().chain([body]));
            } else {
                written += &self.write(operand);
            }
        }
        written.push(')');
        let is_short = form.operands.iter().all(|operand| forms[operand.0].operands.is_empty());
        if self.uses[piece.0] == 1 || is_short {
            return written;
        }
        let name = format!("t{}", self.named);
        self.named += 1;
        self.scopes[home].lets += &format!("let {name} : {} := {written}; ", form.sort);
        self.scopes[home].names.insert(piece, name.clone());
        name
    }
}
