//! Finds the mistakes in an arm that are not errors of Rust by themselves.
//!
//! It takes an arm as written and the calls that build it. What the tokens show is an error at
//! once. For what depends on inferred types, it gives statements that rustc then refuses: see
//! `pattern/probe.rs` in the engine.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprCall, Generics, Ident, Item, ItemFn, Lit, UnOp};

use crate::syntax::{error, mentions};

/// The most generic types that a match can bind.
const MAX_TYPES: usize = 8;

pub(crate) fn too_many_types(rule: &ItemFn) -> darling::Result<()> {
    let (inputs, body) = (&rule.sig.inputs, &rule.block);
    let mut extra = rule.sig.generics.type_params().skip(MAX_TYPES).map(|param| &param.ident);
    match extra.find(|name| mentions(quote!(#inputs #body), name)) {
        Some(name) => Err(error(name, &format!("a rule has at most {MAX_TYPES} generic types"))),
        None => Ok(()),
    }
}

/// Refuses `_`, `Const` and `either` in a result.
pub(crate) fn pattern_in_result(result: &Expr) -> darling::Result<()> {
    struct Finder(darling::Result<()>);

    impl VisitMut for Finder {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            let advice = match expr {
                Expr::Const(_) | Expr::Assign(_) => return,
                Expr::Infer(_) => {
                    "`_` is only a pattern: name the value there, and use the name here"
                }
                Expr::Path(it) if it.path.segments[0].ident == "Const" => {
                    "`Const` is only a pattern: write `c @ Const` there, and use `c` here"
                }
                Expr::Path(it) if it.path.is_ident("either") => {
                    "`either` is only a pattern: write one arm for each result"
                }
                _ => return visit_mut::visit_expr_mut(self, expr),
            };
            self.0 = Err(error(expr, advice));
        }

        // A `_` among generic arguments is a type.
        fn visit_path_mut(&mut self, _: &mut syn::Path) {}

        fn visit_type_mut(&mut self, _: &mut syn::Type) {}
    }

    let mut finder = Finder(Ok(()));
    finder.visit_expr_mut(&mut result.clone());
    finder.0
}

/// The statements that go before and after those that build an arm.
pub(crate) struct Probes {
    pub(crate) declarations: TokenStream,
    pub(crate) checks: TokenStream,
    checks_widths: bool,
    count: usize,
}

impl Probes {
    pub(crate) fn new(checks_widths: bool) -> Probes {
        Probes { declarations: quote!(), checks: quote!(), checks_widths, count: 0 }
    }

    /// The calls that build one side, with a probe on each cast and each literal that may not fit.
    pub(crate) fn attach(&mut self, side: TokenStream) -> TokenStream {
        let Some(mut parsed) =
            syn::parse2::<Expr>(side.clone()).ok().filter(|_| self.checks_widths)
        else {
            return side;
        };
        let before = self.count;
        self.visit_expr_mut(&mut parsed);
        if self.count == before { side } else { parsed.into_token_stream() }
    }

    /// Requires that the pattern settle each generic type that the result names.
    ///
    /// Only the names are in both, so a type that the pattern does not spell out can reach it only
    /// as the inferred type of a name.
    pub(crate) fn require_bound(
        &mut self,
        generics: &Generics,
        pattern: &TokenStream,
        result: &Expr,
        names: &[&Ident],
    ) {
        for param in generics.type_params().filter(|it| !mentions(pattern.clone(), &it.ident)) {
            let Some(ty) = first_mention(result.to_token_stream(), &param.ident) else { continue };
            let found = names.iter().fold(
                quote!(__eggfold::Unbound),
                |so_far, name| quote!(__eggfold::beside::<#ty, _>(#name).or_same(#so_far)),
            );
            let name = Ident::new("__found", ty.span());
            self.check(quote_spanned!(ty.span()=> let #name = #found; __eggfold::pattern_binds::<#ty, _>(#name);));
        }
    }

    fn check(&mut self, statements: TokenStream) {
        self.checks.extend(quote!({
            use __eggfold::Otherwise as _;
            #statements
        }));
    }

    /// Passes a term through a new probe, and gives the question for its type.
    fn probe(&mut self, term: &mut Expr, span: Span) -> TokenStream {
        self.count += 1;
        let name = format_ident!("__probe{}", self.count, span = span);
        self.declarations.extend(quote!(let #name = &__eggfold::Probe::NEW;));
        *term = Expr::Verbatim(quote_spanned!(term.span()=> #name.of(#term)));
        quote_spanned!(span=> #name.fixed())
    }
}

impl VisitMut for Probes {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        let Expr::Call(call) = expr else { return };
        let Some((name, operand)) = unary(call) else { return };
        let span = name.span();
        match name.to_string().as_str() {
            "literal" if let Some(needed) = integer(operand).and_then(least_type) => {
                let (span, needed) = (operand.span(), format_ident!("{needed}"));
                let ty = self.probe(expr, span);
                self.check(
                    quote_spanned!(span=> __eggfold::literal_fits::<__eggfold::#needed, _>(#ty);),
                );
            }
            cast @ ("zext" | "sext" | "fpext" | "trunc" | "fptrunc") => {
                let from = self.probe(operand, span);
                let to = self.probe(expr, span);
                let [wide, narrow] = if cast.ends_with("ext") { [to, from] } else { [from, to] };
                self.check(quote_spanned!(span=> __eggfold::cast_goes(#wide, #narrow);));
            }
            _ => {}
        }
    }

    // An item cannot see the probes.
    fn visit_item_mut(&mut self, _: &mut Item) {}
}

/// The name and the operand of a call that has one.
fn unary(call: &mut ExprCall) -> Option<(Ident, &mut Expr)> {
    let Expr::Path(function) = &*call.func else { return None };
    let name = function.path.segments.last()?.ident.clone();
    (call.args.len() == 1).then(|| (name, &mut call.args[0]))
}

fn integer(expr: &Expr) -> Option<i128> {
    match expr {
        Expr::Lit(it) if let Lit::Int(value) = &it.lit => value.base10_parse().ok(),
        Expr::Unary(it) if matches!(it.op, UnOp::Neg(_)) => integer(&it.expr)?.checked_neg(),
        _ => None,
    }
}

/// The narrowest exact type that holds a value, signed or unsigned, unless they all do.
fn least_type(value: i128) -> Option<String> {
    let fits = |width: &u32| (-(1 << (width - 1))..1 << width).contains(&value);
    let width = [1, 8, 16, 32, 64].into_iter().find(fits).unwrap_or(128);
    (width > 1).then(|| format!("I{width}"))
}

fn first_mention(tokens: TokenStream, name: &Ident) -> Option<Ident> {
    tokens.into_iter().find_map(|token| match token {
        TokenTree::Ident(found) if found == *name => Some(found),
        TokenTree::Group(group) => first_mention(group.stream(), name),
        _ => None,
    })
}
