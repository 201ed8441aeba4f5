//! `#[combine]`, `#[legalize]` and `#[select]`: a function becomes a registered list of arms.

use darling::FromMeta;
use darling::ast::NestedMeta;
use darling::util::Flag;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    Arm, Expr, ExprArray, FnArg, Generics, Ident, ItemFn, Meta, Pat, ReturnType, Stmt, Type,
};

use crate::mistake::{self, Probes};
use crate::pattern::Scope;
use crate::result::Rewriter;
use crate::syntax::{doc_lines, error, one_line, substitute};
use crate::{guard, predicate};

#[derive(FromMeta)]
struct Options {
    predicates: Option<ExprArray>,
    when: Option<Expr>,
    each: Option<Each>,
    equal: Flag,
    first: Flag,
    cleanup: Flag,
    alternative: Flag,
    explore: Flag,
    approximate: Flag,
    ulps: Option<Expr>,
}

/// `each(op = [a, b], opposite = [c, d])`: the arms once for each column.
struct Each(Vec<(Ident, ExprArray)>);

impl FromMeta for Each {
    fn from_list(items: &[NestedMeta]) -> darling::Result<Each> {
        let mut rows: Vec<(Ident, ExprArray)> = Vec::new();
        for item in items {
            let NestedMeta::Meta(Meta::NameValue(row)) = item else {
                return Err(error(item, "expected `name = [..]`"));
            };
            let list = ExprArray::from_expr(&row.value)?;
            if rows.first().is_some_and(|(_, first)| first.elems.len() != list.elems.len()) {
                return Err(error(&list, "the lists of `each` differ in length"));
            }
            rows.push((row.path.require_ident()?.clone(), list));
        }
        Ok(Each(rows))
    }
}

impl Each {
    fn columns(&self) -> impl Iterator<Item = Vec<(&Ident, TokenStream)>> {
        let count = self.0.first().map_or(1, |(_, list)| list.elems.len());
        (0..count).map(|column| {
            self.0.iter().map(|(name, list)| (name, list.elems[column].to_token_stream())).collect()
        })
    }
}

/// The parts of a rule's signature.
struct Root<'a> {
    name: &'a Ident,
    ty: &'a Type,
    result: &'a Type,
    generics: &'a Generics,
}

pub(crate) fn expand(
    stage: &str,
    arguments: TokenStream,
    item: TokenStream,
) -> darling::Result<TokenStream> {
    let options = Options::from_list(&NestedMeta::parse_meta_list(arguments)?)?;
    let function: ItemFn = syn::parse2(item)?;
    let root = root(&function)?;

    let mut errors = darling::Error::accumulator();
    errors.handle(mistake::too_many_types(&function));
    let mut arms = Vec::new();
    for column in options.each.as_ref().unwrap_or(&Each(Vec::new())).columns() {
        let body = syn::parse2(substitute(function.block.to_token_stream(), &column))?;
        let when = options.when.as_ref().map(|when| substitute(when.to_token_stream(), &column));
        let when: Option<Expr> = when.map(syn::parse2).transpose()?;
        for written in written_arms(&body, root.name)? {
            arms.extend(errors.handle(arm(written, &root, when.as_ref(), options.each.is_some())));
        }
    }
    // The sound arms are still emitted, so that rustc reports its own errors in them.
    let errors = errors.finish().err().map(darling::Error::write_errors);

    let generics = &function.sig.generics;
    let instances = generics.type_params().enumerate().map(|(index, param)| {
        let class = param.bounds.first().ok_or_else(|| {
            error(param, "expected a bound: `Int`, `Float`, `Pointer` or `AnyType`")
        })?;
        let (variable, index) =
            (format_ident!("{}Variable", one_line(class), span = class.span()), index as u8);
        Ok(quote!(__eggfold::#variable<#index>))
    });
    let instances = instances.collect::<darling::Result<Vec<_>>>()?;
    let fields = declaration(stage, &options, &function)?;
    let conditional = function.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    Ok(quote! {
        #errors
        #(#conditional)*
        #[allow(unsafe_code, unused_braces, unused_imports, unused_parens, unused_variables)]
        #[allow(irrefutable_let_patterns, clippy::all)]
        const _: () = {
            fn __build #generics(__arms: &mut __eggfold::Arms) {
                #(#arms)*
            }

            #[__eggfold::linkme::distributed_slice(__eggfold::RULES)]
            #[linkme(crate = __eggfold::linkme)]
            static RULE: __eggfold::Declaration = __eggfold::Declaration {
                build: __build::<#(#instances),*>,
                #fields
            };
        };
    })
}

fn declaration(stage: &str, options: &Options, function: &ItemFn) -> darling::Result<TokenStream> {
    let name = function.sig.ident.to_string();
    let line = quote_spanned!(function.sig.ident.span()=> line!());
    let stage = format_ident!("{stage}");
    let docs = doc_lines(&function.attrs);
    let predicates =
        options.predicates.iter().flat_map(|list| &list.elems).map(predicate::expression);
    let predicates = predicates.collect::<darling::Result<Vec<_>>>()?;
    let accuracy = match (&options.ulps, options.approximate.is_present()) {
        (Some(bound), _) => quote!(Ulps(#bound as f64)),
        (None, true) => quote!(OverReals),
        (None, false) => quote!(Exact),
    };
    let [equal, first, cleanup] =
        [&options.equal, &options.first, &options.cleanup].map(Flag::is_present);
    let offered = match (options.alternative.is_present(), options.explore.is_present()) {
        (false, false) => quote!(Directed),
        _ if stage != "Combine" => {
            let message = "only a combine takes `alternative` or `explore`";
            return Err(error(&function.sig.ident, message));
        }
        (true, false) => quote!(Alternative),
        (false, true) => quote!(Exploratory),
        (true, true) => {
            return Err(error(&function.sig.ident, "choose one of `alternative` and `explore`"));
        }
    };
    Ok(quote! {
        name: #name,
        module: module_path!(),
        file: file!(),
        line: #line,
        doc: concat!(#(#docs, "\n"),*),
        stage: __eggfold::Stage::#stage,
        predicates: &[#(#predicates),*],
        accuracy: __eggfold::Accuracy::#accuracy,
        equal: #equal,
        first: #first,
        cleanup: #cleanup,
        offered: __eggfold::Offered::#offered,
    })
}

fn root(function: &ItemFn) -> darling::Result<Root<'_>> {
    let signature = &function.sig;
    if let [FnArg::Typed(root)] = signature.inputs.iter().collect::<Vec<_>>()[..]
        && let Pat::Ident(name) = &*root.pat
        && let ReturnType::Type(_, result) = &signature.output
    {
        return Ok(Root { name: &name.ident, ty: &root.ty, result, generics: &signature.generics });
    }
    Err(error(&signature.ident, "a rule has the form `fn name(root: T) -> T`"))
}

fn written_arms<'a>(body: &'a syn::Block, root: &Ident) -> darling::Result<&'a [Arm]> {
    match &body.stmts[..] {
        [Stmt::Expr(Expr::Match(table), None)] if *root == one_line(&table.expr) => Ok(&table.arms),
        _ => Err(error(body, &format!("a rule's body is one `match {root} {{ .. }}`"))),
    }
}

fn arm(
    written: &Arm,
    root: &Root<'_>,
    when: Option<&Expr>,
    is_repeated: bool,
) -> darling::Result<TokenStream> {
    let (pattern, own_guard) = match &written.pat {
        Pat::Guard(guarded) => (&*guarded.pat, Some(&*guarded.guard)),
        plain => (plain, None),
    };
    let guards: Vec<Expr> = when.into_iter().chain(own_guard).cloned().collect();
    let condition = if guards.is_empty() { quote!() } else { quote!(if #(#guards)&&*) };
    let body = &written.body;
    let text = one_line(&quote!(#pattern #condition => #body));

    mistake::pattern_in_result(body)?;
    let mut scope = Scope::new(root.name);
    let built_pattern = scope.pattern(pattern)?;
    let (mut rewriter, mut result) = (Rewriter::default(), (**body).clone());
    rewriter.operand(&mut result);
    let (guard, read) = guard::function(&scope, &guards, &rewriter.computed);

    let names: Vec<&Ident> = scope.values.iter().map(|binding| &binding.name).collect();
    let spelled = names.iter().map(ToString::to_string);
    let (slots, capture_slots, captures) = (0..names.len() as u8, 0u8.., &scope.captures);
    let captures = captures
        .iter()
        .zip(capture_slots)
        .map(|(name, slot)| quote!(let #name = __eggfold::captured(#slot);));
    let line = quote_spanned!(pattern.span()=> line!());
    let Root { name: root_name, ty, result: result_ty, generics } = root;
    // One column of `each` may well have types at which an arm cannot fire.
    let mut probes = Probes::new(!is_repeated);
    let (built_pattern, result) =
        (probes.attach(built_pattern), probes.attach(result.into_token_stream()));
    probes.require_bound(generics, &quote!(#ty #pattern), body, &names);
    let Probes { declarations, checks, .. } = probes;
    Ok(quote!({
        static SOURCE: __eggfold::ArmSource = __eggfold::ArmSource {
            text: #text,
            line: #line,
            names: &[#(#spelled),*],
            read: #read,
            guard: #guard,
        };
        #(let #names = __eggfold::variable(#slots);)*
        #(#captures)*
        #declarations
        let _: #ty = #root_name;
        let __pattern: #ty = #built_pattern;
        let __result: #result_ty = #result;
        #checks
        __arms.push(&SOURCE, __pattern, __result);
    }))
}

/// `#[fragment]`: the function's body may be written as a rule's result is.
pub(crate) fn fragment(item: TokenStream) -> darling::Result<TokenStream> {
    let mut function: ItemFn = syn::parse2(item)?;
    let mut rewriter = Rewriter::default();
    rewriter.block(&mut function.block);
    match rewriter.computed.first() {
        Some(block) => {
            Err(error(block, "only an arm can compute a constant: pass it in as an operand"))
        }
        None => Ok(function.into_token_stream()),
    }
}
