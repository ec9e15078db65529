//! Patterns in specs, as tests on a value and paths into it.

use proc_macro2::TokenStream;
use quote::quote;

use super::{SpecPrinter, constant};
use crate::{
    codegen::{reflection::width, types::position},
    ir::{Arm, Expr, LocalId, Pat, PatKind},
};

#[derive(Default)]
struct Matcher {
    tests: Vec<TokenStream>,
    bindings: Vec<(LocalId, TokenStream)>,
}

impl Matcher {
    fn test(&self) -> TokenStream {
        let tests = &self.tests;
        if tests.is_empty() { quote!(true) } else { quote!(#((#tests))&&*) }
    }
}

impl SpecPrinter<'_> {
    /// A part of an unspecified value is unspecified, which does no harm until it is read.
    pub(super) fn bind(&mut self, pat: &Pat, expr: &Expr) -> TokenStream {
        self.learn(pat, self.known_type(expr));
        let value = self.value(expr);
        if let PatKind::Bind(local) = pat.kind {
            let name = self.scope.local(local);
            return quote!(let #name = #value;);
        }
        let (subject, mut matcher) = (self.scope.fresh("subject"), Matcher::default());
        self.add_pattern(pat, quote!(#subject), &mut matcher);
        if !pat.is_total_in_spec() {
            let (test, why) = (matcher.test(), self.why(expr, "does not match its pattern"));
            for (_, path) in &mut matcher.bindings {
                *path = quote!(if !#subject.is_specified() || #test { #path } else { Val::Unspecified(#why) });
            }
        }
        let bindings = self.bindings(matcher);
        quote!(let #subject = #value; #bindings)
    }

    fn bindings(&mut self, matcher: Matcher) -> TokenStream {
        let binding = |(local, path)| {
            let name = self.scope.local(local);
            quote!(let #name = #path;)
        };
        matcher.bindings.into_iter().map(binding).collect()
    }

    pub(super) fn select_arm(&mut self, scrutinee: &Expr, arms: &[Arm]) -> TokenStream {
        let (subject, value) = (self.scope.fresh("subject"), self.value(scrutinee));
        let arm = |arm: &Arm| {
            self.learn(&arm.pat, self.known_type(scrutinee));
            let mut matcher = Matcher::default();
            self.add_pattern(&arm.pat, quote!(#subject), &mut matcher);
            let (test, bindings, body) = (matcher.test(), self.bindings(matcher), self.value(&arm.body));
            let Some(guard) = arm.guard.as_ref().map(|guard| self.operand(guard)) else {
                return quote!(if #test { #bindings break 'arms #body; });
            };
            quote!(if #test {
                #bindings
                match #guard.truth() {
                    Ok(true) => break 'arms #body,
                    Ok(false) => {}
                    Err(unspecified) => break 'arms unspecified,
                }
            })
        };
        let (arms, why): (Vec<_>, _) = (arms.iter().map(arm).collect(), self.why(scrutinee, "matches no arm"));
        quote!('arms: {
            let #subject = #value;
            if !#subject.is_specified() { break 'arms #subject; }
            #(#arms)*
            Val::Unspecified(#why)
        })
    }

    fn add_pattern(&mut self, pat: &Pat, path: TokenStream, matcher: &mut Matcher) {
        match &pat.kind {
            PatKind::Wild => {}
            PatKind::Bind(local) if path.clone().into_iter().count() == 1 => {
                matcher.bindings.push((*local, quote!(#path.clone())))
            }
            PatKind::Bind(local) => matcher.bindings.push((*local, path)),
            PatKind::Value(value) => {
                let wrapped = self.tag.filter(|_| pat.ty.as_int().is_some()).map(|tag| width(tag.width));
                let wrapped = wrapped.map(|width| quote!(.wrapped(#width)));
                let (found, wanted) = (self.reduced(path, &pat.ty), self.reduced(constant(value), &pat.ty));
                matcher.tests.push(quote!(#found #wrapped.equals(&#wanted #wrapped).is_true()));
            }
            PatKind::Construct { variant, fields } => {
                if self.printer.definitions().variants(&pat.ty).len() > 1 {
                    let variant = position(*variant);
                    matcher.tests.push(quote!(#path.has_variant(#variant)));
                }
                for (at, field) in fields.iter().map(|(at, field)| (position(*at), field)) {
                    self.add_pattern(field, quote!(#path.part(#at)), matcher);
                }
            }
            PatKind::Slice { prefix, rest, suffix } => {
                let [first, last, named] = [prefix.len(), suffix.len(), prefix.len() + suffix.len()].map(position);
                let has_rest = rest.is_some();
                matcher.tests.push(quote!(#path.has_length(#named, #has_rest)));
                for (at, element) in (0usize..).map(position).zip(prefix) {
                    self.add_pattern(element, quote!(#path.part(#at)), matcher);
                }
                for (at, element) in (0usize..).map(position).zip(suffix.iter().rev()) {
                    self.add_pattern(element, quote!(#path.part_from_end(#at)), matcher);
                }
                rest.iter().for_each(|rest| self.add_pattern(rest, quote!(#path.between(#first, #last)), matcher));
            }
            PatKind::Or(choices) => self.add_choices(choices, &path, matcher),
        }
    }

    /// Each name is bound as the first alternative that matches has it.
    fn add_choices(&mut self, choices: &[Pat], path: &TokenStream, matcher: &mut Matcher) {
        let mut each: Vec<Matcher> = choices.iter().map(|_| Matcher::default()).collect();
        choices.iter().zip(&mut each).for_each(|(choice, own)| self.add_pattern(choice, path.clone(), own));
        let tests = each.iter().map(Matcher::test);
        matcher.tests.push(quote!(#((#tests))||*));
        let Some((last, earlier)) = each.split_last() else { return };
        for (local, otherwise) in &last.bindings {
            let tests = earlier.iter().map(Matcher::test);
            let paths =
                earlier.iter().flat_map(|own| &own.bindings).filter(|(bound, _)| bound == local).map(|(_, path)| path);
            matcher.bindings.push((*local, quote!(#(if #tests { #paths } else)* { #otherwise })));
        }
    }
}
