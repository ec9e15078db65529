//! Fns, spec fns and lemmas, with their contracts.

use quote::quote;

use super::{
    Verus,
    body::{Rewriter, spliced},
    models::{Property, model_type},
    operations::prelude_name,
    spec::{Moment, SpecPrinter},
    text::{self, Text, block, list, tuple, word},
};
use crate::{
    codegen::{
        Code, Function,
        body::BodyPrinter,
        export::{Lemma, spec::spec_fn_name},
        names::{self, Scope},
    },
    desugar::{Desugarer, Spec},
    ir::{Contract, Effect, LocalId, Param, SpecFn, Ty},
};

pub(super) const ASSUMED: &str = "#[verifier::external_body]\n";

/// The clauses of a contract that say something.
pub(super) struct Clauses {
    requires: Vec<Spec>,
    ensures: Vec<Spec>,
    measure: Option<Spec>,
}

impl Clauses {
    pub(super) fn of(contract: &Contract, desugarer: &mut Desugarer) -> Clauses {
        Clauses {
            requires: contract.requires.iter().map(|it| desugarer.spec(it)).filter(|it| !it.is_true()).collect(),
            ensures: contract.ensures.iter().map(|it| desugarer.whole_clause(it)).filter(|it| !it.is_true()).collect(),
            measure: contract.measure.as_ref().map(|it| desugarer.spec(it)),
        }
    }
}

fn params_of(params: &[Param]) -> impl Iterator<Item = (LocalId, &Param)> {
    (0..).map(LocalId).zip(params)
}

impl<'a> SpecPrinter<'a, '_> {
    /// Its parameters and its result hold a body's values from now on.
    pub(super) fn signature(&mut self, name: &str, contract: &'a Contract) -> String {
        self.params = &contract.params;
        self.executable.extend((0..=contract.result().0).map(LocalId));
        let (printer, borrows) = (self.verus.printer, matches!(contract.returns, Ty::Ref(_)));
        let lifetime = if borrows { quote!('a) } else { quote!() };
        let params = list(params_of(&contract.params).map(|(local, param)| {
            let (sign, ty) = (param.mutable.then(|| quote!(&#lifetime mut)), printer.ty_within(&param.ty, &lifetime));
            format!("{}: {}", self.name(local), text::of_type(quote!(#sign #ty)))
        }));
        let mut head = format!("pub fn {name}{}({params})", if borrows { "<'a>" } else { "" });
        if !contract.returns.is_unit() {
            let returns = text::of_type(printer.ty_within(&contract.returns, &lifetime));
            head += &format!(" -> ({}: {returns})", self.name(contract.result()));
        }
        head + "\n"
    }

    /// What a `&mut [T]` keeps, and the struct invariants, come before the clauses that are written.
    fn contract(&mut self, contract: &Contract, clauses: &Clauses) -> String {
        self.moment = Moment::Entry;
        let mut requires: Vec<_> = params_of(&contract.params).filter_map(|(local, _)| self.validity(local)).collect();
        requires.extend(self.values(&clauses.requires));
        let measure = self.measure(clauses.measure.as_ref());
        self.moment = Moment::Exit;
        let mut ensures: Vec<_> = contract.outcome().filter_map(|local| self.validity(local)).collect();
        for (local, _) in params_of(&contract.params).filter(|(_, it)| it.mutable && matches!(it.ty, Ty::Slice(_))) {
            let [before, after] = [Moment::Entry, Moment::Exit].map(|moment| self.local(local, moment).then(".len()"));
            ensures.push(after.infix("==", &before));
        }
        ensures.extend(self.values(&clauses.ensures));
        self.moment = Moment::Now;
        text::clauses("requires", requires) + &text::clauses("ensures", ensures) + &measure
    }

    fn model_params(&mut self, params: &[Param]) -> String {
        list(params_of(params).map(|(local, param)| format!("{}: {}", self.name(local), model_type(&param.ty))))
    }

    fn tests(&mut self, properties: &[Property], params: &[Param]) -> Vec<Text> {
        let cases = params_of(params).flat_map(|(local, param)| properties.iter().map(move |it| (*it, local, param)));
        cases.filter_map(|(it, local, param)| self.verus.test(it, &self.local(local, Moment::Now), &param.ty)).collect()
    }
}

impl Verus<'_> {
    fn doc(&self, contract: &Contract) -> String {
        text::quoting(&self.printer.wording.declaration(&contract.name))
    }

    pub(super) fn function(&self, Function { contract, code }: &Function) -> String {
        let name = word(names::of_value(&contract.name));
        let Code::Proved(body) = code else { return self.assumed(&name, contract) };
        let mut desugarer = Desugarer::new(self.printer.definitions(), &body.locals);
        let clauses = Clauses::of(contract, &mut desugarer);
        let rewritten = Rewriter::new(self, &contract.name, desugarer).rewrite(&body.expr);
        let mut scope = Scope::new(self.printer.package, &rewritten.body.locals);
        params_of(&contract.params).for_each(|(local, _)| _ = scope.local(local));
        let code = BodyPrinter::new(self.printer, contract, &rewritten.body, &mut scope).print();
        let mut printer = SpecPrinter::new(self, &contract.name, &rewritten.body.locals, &mut scope);
        printer.executable = rewritten.variables();
        let head = printer.signature(&name, contract) + &printer.contract(contract, &clauses);
        // Verus then knows in and after a loop all that it knew before, and at a `break` what Thermite does.
        let attributes = [
            (rewritten.has_loop(), "#[verifier::loop_isolation(false)]\n"),
            (contract.effects.has(&Effect::Diverge), "#[verifier::exec_allows_no_decreases_clause]\n"),
        ];
        let attributes: String = attributes.into_iter().filter_map(|(applies, it)| applies.then_some(it)).collect();
        format!("{}{attributes}{head}{}", self.doc(contract), spliced(code, &rewritten.ghosts, &mut printer))
    }

    pub(super) fn prelude_fn(&self, contract: &Contract) -> String {
        self.assumed(&prelude_name(&contract.name), contract)
    }

    /// Its code is no part of the export.
    fn assumed(&self, name: &str, contract: &Contract) -> String {
        let mut desugarer = Desugarer::new(self.printer.definitions(), &contract.locals);
        let clauses = Clauses { measure: None, ..Clauses::of(contract, &mut desugarer) };
        let mut scope = Scope::new(self.printer.package, &desugarer.locals);
        let mut printer = SpecPrinter::new(self, &contract.name, &desugarer.locals, &mut scope);
        let head = printer.signature(name, contract) + &printer.contract(contract, &clauses);
        format!("{}{ASSUMED}{head}{}\n", self.doc(contract), block(["unimplemented!()".into()]))
    }

    pub(super) fn lemma(&self, Lemma { contract, body }: &Lemma) -> String {
        let mut desugarer = Desugarer::new(self.printer.definitions(), &body.locals);
        let (clauses, proof) = (Clauses::of(contract, &mut desugarer), desugarer.spec(&body.expr));
        let mut scope = Scope::new(self.printer.package, &desugarer.locals);
        let mut printer = SpecPrinter::new(self, &contract.name, &desugarer.locals, &mut scope);
        printer.executable.insert(contract.result());
        let (name, params) = (word(names::of_value(&contract.name)), printer.model_params(&contract.params));
        let mut requires = printer.tests(&Property::ALL, &contract.params);
        requires.extend(printer.values(&clauses.requires));
        let requires = text::clauses("requires", requires);
        let ensures = text::clauses("ensures", printer.values(&clauses.ensures));
        let measure = printer.measure(clauses.measure.as_ref());
        let steps = block(["broadcast use rt::on_elements;".into()].into_iter().chain(printer.steps(&proof)));
        format!("{}pub proof fn {name}({params})\n{requires}{ensures}{measure}{steps}\n", self.doc(contract))
    }

    pub(super) fn spec_fn(&self, function: &SpecFn) -> String {
        let definitions = self.printer.definitions();
        let mut desugarer = Desugarer::new(definitions, &function.locals);
        let measure = function.measure.as_ref().filter(|_| self.printer.package.cycles.contains_key(&function.name));
        let (measure, body) = (measure.map(|it| desugarer.spec(it)), desugarer.spec(&function.body));
        let mut scope = Scope::new(self.printer.package, &desugarer.locals);
        let mut printer = SpecPrinter::new(self, &function.name, &desugarer.locals, &mut scope);
        let (params, measure) = (printer.model_params(&function.params), printer.measure(measure.as_ref()));
        let mut body = printer.value(&body);
        if let Some(fits) = Text::all(printer.tests(&[Property::Fits], &function.params)) {
            // Each spec fn is unspecified in a way of its own.
            let site = 1 + definitions.spec_fns.range(..function.name.clone()).count();
            let args = tuple(params_of(&function.params).map(|(local, _)| printer.name(local)));
            body = fits.select(&body, &Text::atom(format!("rt::unspecified({site}, {args})")));
        }
        let (name, returns) = (word(spec_fn_name(&function.name)), model_type(&function.returns));
        let doc = text::quoting(&self.printer.wording.declaration(&function.name));
        format!("{doc}pub open spec fn {name}({params}) -> {returns}\n{measure}{}\n", block([body.to_string()]))
    }
}
