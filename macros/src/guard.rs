//! An arm's guard and `const` blocks as one function, which runs on known or symbolic constants.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Block, Expr, Ident};

use crate::pattern::Scope;
use crate::syntax::{mentions, one_line};

/// The function, if the arm needs one, and one bit for each value that it reads.
pub(crate) fn function(scope: &Scope, guards: &[Expr], computed: &[Block]) -> (TokenStream, u16) {
    if guards.is_empty() && computed.is_empty() {
        return (quote!(None), 0);
    }
    let text = quote!(#(#guards)* #(#computed)*);
    let (mut read, mut bindings) = (0, Vec::new());
    for (slot, binding) in scope.values.iter().enumerate() {
        let name = &binding.name;
        if mentions(text.clone(), name) {
            read |= 1 << slot;
            let view = if binding.is_constant { quote!(constant) } else { quote!(value) };
            bindings.push(quote!(let #name = __match.#view(#slot);));
        }
    }
    for (slot, name) in scope.captures.iter().enumerate() {
        bindings.push(quote!(let #name = __match.flags(#slot);));
    }
    let mut conditions = Vec::new();
    guards.iter().for_each(|guard| conjuncts(guard, &mut conditions));
    let results = computed.iter().cloned().enumerate().map(|(slot, mut block)| {
        Symbolic.visit_block_mut(&mut block);
        quote_spanned!(block.span()=> __match.set(#slot, #block);)
    });
    let function = quote!(Some(|__match: &mut __eggfold::Match<'_>| {
        use __eggfold::{PlainEquality as _, PlainOrder as _};
        #(#bindings)*
        #(#conditions)*
        #(#results)*
        true
    }));
    (function, read)
}

fn conjuncts(guard: &Expr, statements: &mut Vec<TokenStream>) {
    let text = one_line(guard);
    match guard {
        Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
            conjuncts(&both.left, statements);
            conjuncts(&both.right, statements);
        }
        Expr::Let(binding) => {
            let (pattern, mut value) = (&binding.pat, (*binding.expr).clone());
            Symbolic.visit_expr_mut(&mut value);
            statements.push(quote!(let #pattern = (#value) else { return __match.fails(#text) };));
        }
        _ => {
            let mut condition = guard.clone();
            Symbolic.visit_expr_mut(&mut condition);
            statements.push(
                quote_spanned!(guard.span()=> if !__match.assume(#condition) { return __match.fails(#text); }),
            );
        }
    }
}

/// Turns the operators that Rust ties to `bool` into calls that also work on symbolic bits.
struct Symbolic;

impl VisitMut for Symbolic {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if matches!(expr, Expr::If(_) | Expr::Match(_) | Expr::While(_) | Expr::Closure(_)) {
            return;
        }
        visit_mut::visit_expr_mut(self, expr);
        let Expr::Binary(binary) = expr else { return };
        let (left, right, span) = (&binary.left, &binary.right, binary.op.span());
        let compare = |name: &str| {
            let method = Ident::new(name, span);
            quote_spanned!(span=> (#left).#method(#right))
        };
        *expr = Expr::Verbatim(match binary.op {
            BinOp::And(_) => quote_spanned!(span=> __eggfold::both(#left, || #right)),
            BinOp::Or(_) => quote_spanned!(span=> __eggfold::at_least_one(#left, || #right)),
            BinOp::Eq(_) => compare("equals"),
            BinOp::Ne(_) => compare("differs"),
            BinOp::Lt(_) => compare("ult"),
            BinOp::Le(_) => compare("ule"),
            BinOp::Gt(_) => compare("ugt"),
            BinOp::Ge(_) => compare("uge"),
            _ => return,
        });
    }
}
