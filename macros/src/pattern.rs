//! A `match` pattern as calls that build it, so that rustc checks each name, arity and type.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Ident, Pat, PatIdent, PatSlice, PatTupleStruct};

use crate::result::{check_flag, is_vector, literal, vector};
use crate::syntax::{error, is_capitalized};

/// The most names, the root included, that one arm may bind.
const MAX_NAMES: usize = 16;
/// The most sets of flags that one arm may capture.
const MAX_CAPTURES: usize = 4;

/// A name that a pattern binds to a value.
pub(crate) struct Binding {
    pub(crate) name: Ident,
    /// Guards see its bits rather than a matched value.
    pub(crate) is_constant: bool,
}

/// What a pattern binds, in slot order. The root is the first value.
pub(crate) struct Scope {
    pub(crate) values: Vec<Binding>,
    pub(crate) captures: Vec<Ident>,
    /// The names met so far on the current side of any or-pattern.
    bound: Vec<Ident>,
    /// Those of them that only constants match.
    constants: Vec<Ident>,
}

impl Scope {
    pub(crate) fn new(root: &Ident) -> Scope {
        let values = vec![Binding { name: root.clone(), is_constant: false }];
        Scope { values, captures: Vec::new(), bound: Vec::new(), constants: Vec::new() }
    }

    pub(crate) fn pattern(&mut self, pattern: &Pat) -> darling::Result<TokenStream> {
        let span = pattern.span();
        Ok(match pattern {
            Pat::Wild(_) => quote_spanned!(span=> __eggfold::wildcard()),
            Pat::Paren(inner) => self.pattern(&inner.pat)?,
            Pat::Lit(value) => literal(&syn::Expr::Lit(value.clone())),
            Pat::Ident(name) => self.name(name)?,
            Pat::Path(path) if is_const_keyword(pattern) => {
                let ty = &path.path.segments[0].arguments;
                quote_spanned!(span=> __eggfold::any_constant #ty())
            }
            Pat::Path(path) => quote_spanned!(span=> __eggfold::literal(#path)),
            Pat::TupleStruct(call) => self.call(call)?,
            Pat::Slice(list) if is_vector(&list.elems) => vector(list.elems.iter(), span),
            Pat::Or(or) => self.alternatives(or.cases.iter())?,
            _ => return Err(error(pattern, "expected an op, a name, a literal, `Const` or `_`")),
        })
    }

    fn name(&mut self, pattern: &PatIdent) -> darling::Result<TokenStream> {
        let (name, span) = (&pattern.ident, pattern.ident.span());
        if name == "Const" {
            return Ok(quote_spanned!(span=> __eggfold::any_constant()));
        }
        if is_capitalized(name) {
            return Ok(quote_spanned!(span=> __eggfold::literal(#name)));
        }
        let inner = pattern.subpat.as_ref().map(|(_, inner)| &**inner);
        self.bind(name, inner.is_some_and(is_constant))?;
        Ok(match inner {
            None => quote!(#name),
            Some(Pat::Ident(ty)) if is_capitalized(&ty.ident) && ty.ident != "Const" => {
                quote_spanned!(ty.span()=> __eggfold::typed::<#ty>(#name))
            }
            Some(inner @ Pat::Path(ty))
                if has_type_arguments(&ty.path) && !is_const_keyword(inner) =>
            {
                quote_spanned!(ty.span()=> __eggfold::typed::<#ty>(#name))
            }
            Some(inner) => {
                let inner = self.pattern(inner)?;
                quote_spanned!(span=> __eggfold::bind(#name, #inner))
            }
        })
    }

    fn bind(&mut self, name: &Ident, is_constant: bool) -> darling::Result<()> {
        self.bound.push(name.clone());
        self.constants.extend(is_constant.then(|| name.clone()));
        if let Some(known) = self.values.iter_mut().find(|binding| binding.name == *name) {
            known.is_constant |= is_constant;
        } else if self.values.len() == MAX_NAMES {
            return Err(error(name, &format!("an arm binds at most {MAX_NAMES} names")));
        } else {
            self.values.push(Binding { name: name.clone(), is_constant });
        }
        Ok(())
    }

    fn alternatives<'a>(
        &mut self,
        cases: impl Iterator<Item = &'a Pat>,
    ) -> darling::Result<TokenStream> {
        let outer = [self.bound.clone(), self.constants.clone()];
        let mut so_far: Option<(TokenStream, [Vec<Ident>; 2])> = None;
        for case in cases {
            [self.bound, self.constants] = outer.clone();
            let mut tokens = self.pattern(case)?;
            let own = [self.bound.clone(), self.constants.clone()];
            if let Some((earlier, names)) = so_far {
                let lacking =
                    |a: &[Ident], b: &[Ident]| a.iter().find(|name| !b.contains(name)).cloned();
                for ((a, b), what) in names.iter().zip(&own).zip(["bound", "a constant"]) {
                    if let Some(name) = lacking(a, b).or(lacking(b, a)) {
                        let message = format!("`{name}` is not {what} in every alternative");
                        return Err(error(&name, &message));
                    }
                }
                tokens = quote_spanned!(case.span()=> __eggfold::either(#earlier, #tokens));
            }
            so_far = Some((tokens, own));
        }
        Ok(so_far.map(|(tokens, _)| tokens).unwrap_or_default())
    }

    fn call(&mut self, call: &PatTupleStruct) -> darling::Result<TokenStream> {
        let mut operands: Vec<&Pat> = call.elems.iter().collect();
        let flags =
            operands.pop_if(|last| matches!(last, Pat::Slice(list) if !is_vector(&list.elems)));
        let operands = operands.into_iter().map(|operand| self.pattern(operand));
        let (op, operands) = (&call.path, operands.collect::<darling::Result<Vec<_>>>()?);
        let applied = quote_spanned!(call.span()=> #op(#(#operands),*));
        match flags {
            Some(Pat::Slice(flags)) => self.flags(op, applied, flags),
            _ => Ok(applied),
        }
    }

    /// `[Nsw, Nuw]` requires flags; `[f @ ..]` captures all that the op carries.
    fn flags(
        &mut self,
        op: &syn::Path,
        applied: TokenStream,
        list: &PatSlice,
    ) -> darling::Result<TokenStream> {
        let (mut checks, mut flags) = (Vec::new(), Vec::new());
        for element in &list.elems {
            match element {
                Pat::Ident(flag) if is_capitalized(&flag.ident) => {
                    checks.push(check_flag(op, &flag.ident));
                    flags.push(&flag.ident);
                }
                Pat::Ident(capture) if capture.subpat.is_some() => {
                    self.capture(&capture.ident)?;
                    flags.push(&capture.ident);
                }
                _ => return Err(error(element, "expected a flag such as `Nsw`, or `name @ ..`")),
            }
        }
        Ok(quote!({
            #(#checks)*
            __eggfold::with_flags(#applied, __eggfold::FlagsExpr::NONE #(| #flags)*)
        }))
    }

    fn capture(&mut self, name: &Ident) -> darling::Result<()> {
        self.bound.push(name.clone());
        if !self.captures.contains(name) {
            self.captures.push(name.clone());
        }
        if self.captures.len() > MAX_CAPTURES {
            return Err(error(
                name,
                &format!("an arm captures at most {MAX_CAPTURES} sets of flags"),
            ));
        }
        Ok(())
    }
}

fn is_const_keyword(pattern: &Pat) -> bool {
    match pattern {
        Pat::Ident(name) => name.ident == "Const",
        Pat::Path(path) => path.path.segments.len() == 1 && path.path.segments[0].ident == "Const",
        _ => false,
    }
}

/// Whether only constants match what follows an `@`. A lone capitalized name there is a type.
fn is_constant(pattern: &Pat) -> bool {
    let is_named = |case: &Pat| matches!(case, Pat::Ident(name) if is_capitalized(&name.ident));
    match pattern {
        Pat::Lit(_) => true,
        Pat::Paren(inner) => is_named(&inner.pat) || is_constant(&inner.pat),
        Pat::Or(or) => or.cases.iter().all(|case| is_named(case) || is_constant(case)),
        _ => is_const_keyword(pattern),
    }
}

/// Whether a path is a type such as `Wide::<T>`, and not a constant such as `Limits::<T>::MAX`.
fn has_type_arguments(path: &syn::Path) -> bool {
    path.segments.last().is_some_and(|last| !last.arguments.is_none())
}
