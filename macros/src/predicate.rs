//! `#[predicate]`, and the expressions in a rule's `predicates = [..]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Expr, FnArg, Ident, ItemFn, Type};

use crate::syntax::{error, one_line};

pub(crate) fn expand(item: TokenStream) -> darling::Result<TokenStream> {
    let mut function: ItemFn = syn::parse2(item)?;
    let visibility = std::mem::replace(&mut function.vis, syn::Visibility::Inherited);
    let name = &function.sig.ident;
    let subtarget = match function.sig.inputs.iter().collect::<Vec<_>>()[..] {
        [FnArg::Typed(only)] if let Type::Reference(reference) = &*only.ty => &reference.elem,
        _ => return Err(error(name, "a predicate has the form `fn name(subtarget: &S) -> bool`")),
    };
    let text = camel_case(&name.to_string());
    let constant = Ident::new(&text, name.span());
    let docs = function.attrs.iter().filter(|attribute| attribute.path().is_ident("doc"));
    Ok(quote! {
        #(#docs)*
        #[allow(non_upper_case_globals)]
        #visibility const #constant: __eggfold::Predicate = __eggfold::Predicate::named(#text, |any| {
            #function
            any.downcast_ref::<#subtarget>().map(#name)
        });
    })
}

fn camel_case(snake: &str) -> String {
    let capitalize = |word: &str| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    snake.split('_').map(capitalize).collect()
}

/// A name, `not(p)`, `any(p, ..)` or `all(p, ..)` as a constant expression.
pub(crate) fn expression(written: &Expr) -> darling::Result<TokenStream> {
    if let Expr::Group(from_macro) = written {
        return expression(&from_macro.expr);
    }
    let Expr::Call(call) = written else { return Ok(written.to_token_stream()) };
    let operands = call.args.iter().map(expression).collect::<darling::Result<Vec<_>>>()?;
    match (one_line(&call.func).as_str(), &operands[..]) {
        ("not", [only]) => Ok(quote!(__eggfold::Predicate::negation(&#only))),
        ("any", _) => Ok(quote!(__eggfold::Predicate::any(&[#(#operands),*]))),
        ("all", _) => Ok(quote!(__eggfold::Predicate::all(&[#(#operands),*]))),
        _ => Err(error(written, "expected a predicate, `not(p)`, `any(..)` or `all(..)`")),
    }
}
