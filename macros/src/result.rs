//! An arm's result, or a fragment's body, as Rust that builds it.
//!
//! It is ordinary Rust but for three things in operand position: literals and capitalized names
//! become constants, a list is a vector if it has only literals and else a set of flags, and a `const`
//! block is computed at match time.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprCall, Ident, Lit, LitFloat, LitInt, Stmt, UnOp};

use crate::syntax::is_capitalized;

#[derive(Default)]
pub(crate) struct Rewriter {
    /// The `const` blocks, in slot order.
    pub(crate) computed: Vec<Block>,
}

impl Rewriter {
    /// Rewrites an expression that stands for an IR value.
    pub(crate) fn operand(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Const(block) => {
                let (slot, span) = (self.computed.len() as u8, block.span());
                self.computed.push(block.block.clone());
                *expr = Expr::Verbatim(quote_spanned!(span=> __eggfold::computed(#slot)));
            }
            Expr::Group(from_macro) => self.operand(&mut from_macro.expr),
            Expr::Block(block) => self.block(&mut block.block),
            Expr::Array(list) if is_vector(&list.elems) => {
                *expr = Expr::Verbatim(vector(list.elems.iter(), list.span()))
            }
            _ if is_literal(expr) => *expr = Expr::Verbatim(literal(expr)),
            _ => self.visit_expr_mut(expr),
        }
    }

    /// Rewrites a block whose value is an IR value.
    pub(crate) fn block(&mut self, block: &mut Block) {
        for statement in &mut block.stmts {
            match statement {
                Stmt::Expr(tail, None) => self.operand(tail),
                _ => self.visit_stmt_mut(statement),
            }
        }
    }

    fn call(&mut self, call: &mut ExprCall) -> TokenStream {
        let mut operands: Vec<Expr> = call.args.iter().cloned().collect();
        let flags =
            operands.pop_if(|last| matches!(last, Expr::Array(list) if !is_vector(&list.elems)));
        let is_explicit = call.func.to_token_stream().to_string().starts_with("literal");
        operands.iter_mut().filter(|_| !is_explicit).for_each(|operand| self.operand(operand));
        let op = &call.func;
        let applied = quote_spanned!(call.span()=> #op(#(#operands),*));
        let (Some(Expr::Array(flags)), Expr::Path(op)) = (flags, &**op) else { return applied };
        let (mut always, mut conditional, mut checks) = (Vec::new(), Vec::new(), Vec::new());
        for element in &flags.elems {
            let flags = match conditional_flags(element) {
                Some((condition, flags)) => {
                    let slot = self.computed.len() as u8;
                    self.computed
                        .push(syn::parse_quote!({ __eggfold::Bits::from(#condition).differs(0) }));
                    conditional.push(quote!(#slot, __eggfold::FlagsExpr::from(#flags)));
                    flags
                }
                None => {
                    always.push(quote!(__eggfold::FlagsExpr::from(#element)));
                    element
                }
            };
            checks.extend(capitalized_name(flags).map(|flag| check_flag(&op.path, flag)));
        }
        let flagged =
            quote!(__eggfold::with_flags(#applied, __eggfold::FlagsExpr::NONE #(| #always)*));
        let flagged = conditional
            .iter()
            .fold(flagged, |inner, more| quote!(__eggfold::with_flags_if(#inner, #more)));
        quote!({
            #(#checks)*
            #flagged
        })
    }
}

/// The two parts of `if condition { flags }`.
fn conditional_flags(element: &Expr) -> Option<(&Expr, &Expr)> {
    let Expr::If(choice) = element else { return None };
    match (&choice.then_branch.stmts[..], &choice.else_branch) {
        ([Stmt::Expr(flags, None)], None) => Some((&choice.cond, flags)),
        _ => None,
    }
}

/// Whether a list is a vector constant, and not a set of flags.
pub(crate) fn is_vector<'a, T: ToTokens + 'a>(list: impl IntoIterator<Item = &'a T>) -> bool {
    let is_lane = |lane: Expr| match capitalized_name(&lane) {
        Some(name) => name == "Poison",
        None => is_literal(&lane),
    };
    let mut lanes = list.into_iter().map(|it| syn::parse2(it.to_token_stream())).peekable();
    lanes.peek().is_some() && lanes.all(|lane| lane.is_ok_and(is_lane))
}

/// A vector constant of whatever element type its place asks for.
pub(crate) fn vector(lanes: impl Iterator<Item = impl ToTokens>, span: Span) -> TokenStream {
    let lanes =
        lanes.filter_map(|it| syn::parse2(it.to_token_stream()).ok()).map(|it| literal(&it));
    quote_spanned!(span=> __eggfold::vector(&[#(#lanes),*]))
}

impl VisitMut for Rewriter {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Call(call) => *expr = Expr::Verbatim(self.call(call)),
            Expr::Const(_) => self.operand(expr),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }
}

fn capitalized_name(expr: &Expr) -> Option<&Ident> {
    let Expr::Path(path) = expr else { return None };
    path.path.get_ident().filter(|name| is_capitalized(name))
}

fn is_literal(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(value) => matches!(value.lit, Lit::Int(_) | Lit::Float(_) | Lit::Bool(_)),
        Expr::Unary(unary) => matches!(unary.op, UnOp::Neg(_)) && is_literal(&unary.expr),
        _ => capitalized_name(expr).is_some(),
    }
}

/// A constant of whatever type its place asks for.
pub(crate) fn literal(value: &Expr) -> TokenStream {
    struct Widen;

    impl VisitMut for Widen {
        fn visit_lit_int_mut(&mut self, value: &mut LitInt) {
            *value = LitInt::new(&format!("{}i128", value.base10_digits()), value.span());
        }

        fn visit_lit_float_mut(&mut self, value: &mut LitFloat) {
            *value = LitFloat::new(&format!("{}f64", value.base10_digits()), value.span());
        }
    }

    let mut widened = value.clone();
    Widen.visit_expr_mut(&mut widened);
    quote_spanned!(value.span()=> __eggfold::literal(#widened))
}

/// An item that fails to compile if the op cannot carry the flag.
pub(crate) fn check_flag(op: &syn::Path, flag: &Ident) -> TokenStream {
    let mut op = op.clone();
    op.segments.iter_mut().for_each(|segment| segment.arguments = syn::PathArguments::None);
    let message = format!("`{}` cannot carry the flag `{flag}`", op.to_token_stream());
    quote_spanned!(flag.span()=> const _: () = assert!(#op::OP.flags().contains(#flag), #message);)
}
