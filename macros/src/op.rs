//! `#[op]`: one function becomes an op's definition, its meaning and its typed constructor.

use darling::FromMeta;
use darling::ast::NestedMeta;
use darling::util::Flag;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{
    Expr, ExprArray, FnArg, Ident, Index, ItemFn, Pat, PatType, ReturnType, Type, TypeParamBound,
};

use crate::syntax::{doc_lines, error, one_line};

#[derive(FromMeta)]
struct Options {
    instruction: Option<Expr>,
    intrinsic: Option<Verbatim>,
    flags: Option<ExprArray>,
    commutative: Flag,
    comparison: Flag,
    effect: Option<Expr>,
    shape: Option<Expr>,
    variance: Option<Expr>,
    immediates: Option<ExprArray>,
    cost: Option<Expr>,
    hides_poison: Flag,
    arithmetic: Flag,
    data: Option<Verbatim>,
    results: Option<ExprArray>,
    on_vectors: Option<Expr>,
}

/// How an op stands to an instruction with several results.
#[derive(Clone, Copy)]
enum Part<'a> {
    /// It has one result, or none.
    Single,
    /// It is such an instruction, and these ops are its results.
    Whole(&'a [Ident]),
    /// It is the result of that instruction with this index.
    Result(&'a Ident, usize),
}

/// An expression as written. darling would parse the contents of a string literal.
struct Verbatim(Expr);

impl FromMeta for Verbatim {
    fn from_expr(expr: &Expr) -> darling::Result<Verbatim> {
        Ok(Verbatim(expr.clone()))
    }
}

pub(crate) fn expand(arguments: TokenStream, item: TokenStream) -> darling::Result<TokenStream> {
    let options = Options::from_list(&NestedMeta::parse_meta_list(arguments)?)?;
    let function: ItemFn = syn::parse2(item)?;
    let Some(results) = &options.results else {
        return declare(&options, &function, Part::Single);
    };
    let name = |result: &Expr| syn::parse2::<Ident>(result.to_token_stream());
    let names = results.elems.iter().map(name).collect::<syn::Result<Vec<_>>>()?;
    let whole = &function.sig.ident;
    let mut items = TokenStream::new();
    for (index, ty) in result_types(&options, &function, results)?.into_iter().enumerate() {
        let (mut result, block, field) = (function.clone(), &function.block, Index::from(index));
        let doc = format!("Result {index} of [`{whole}()`].");
        result.attrs = syn::parse_quote!(#[doc = #doc] #[allow(dead_code)]);
        (result.sig.ident, result.sig.output) = (names[index].clone(), syn::parse_quote!(-> #ty));
        if !block.stmts.is_empty() {
            result.block = syn::parse_quote!({
                #[allow(unused_mut)]
                let mut __results = || #block;
                __results().#field
            });
        }
        items.extend(declare(&options, &result, Part::Result(whole, index))?);
    }
    items.extend(declare(&options, &function, Part::Whole(&names))?);
    Ok(items)
}

/// The type of each result, if the op is one that may have several.
fn result_types<'a>(
    options: &Options,
    function: &'a ItemFn,
    results: &ExprArray,
) -> darling::Result<Vec<&'a Type>> {
    let text = |tokens: &dyn ToTokens| tokens.to_token_stream().to_string();
    let writes = options.effect.as_ref().is_some_and(|effect| text(effect) == "Writes");
    if writes || options.flags.is_some() || options.shape.is_some() || options.instruction.is_some()
    {
        let message = "`results` goes with no `flags`, `shape`, `instruction` or `effect = Writes`";
        return Err(error(results, message));
    }
    let sig = &function.sig;
    let types: Vec<&Type> = match &sig.output {
        ReturnType::Type(_, ty) if let Type::Tuple(tuple) = &**ty => tuple.elems.iter().collect(),
        _ => Vec::new(),
    };
    if types.len() < 2 || types.len() != results.elems.len() {
        return Err(error(results, "the op must return a tuple with one type for each result"));
    }
    let is_operand = |name: &Ident| {
        sig.inputs.iter().any(|it| matches!(it, FnArg::Typed(typed) if *name == text(&typed.ty)))
    };
    match sig.generics.type_params().find(|param| !is_operand(&param.ident)) {
        Some(open) => Err(error(open, "with several results, each generic type is an operand's")),
        None => Ok(types),
    }
}

fn declare(options: &Options, function: &ItemFn, part: Part) -> darling::Result<TokenStream> {
    let ItemFn { attrs, vis, sig, block, .. } = function;
    let (name, generics) = (&sig.ident, &sig.generics);

    let mut operands: Vec<&PatType> = Vec::new();
    for input in &sig.inputs {
        match input {
            FnArg::Typed(typed) => operands.push(typed),
            FnArg::Receiver(_) => return Err(error(input, "an op has no `self`")),
        }
    }
    let takes_eval = operands.first().is_some_and(|first| matches!(*first.ty, Type::Reference(_)));
    let eval = if takes_eval {
        operands.remove(0).to_token_stream()
    } else {
        quote!(_: &mut __eggfold_op::Eval<'_>)
    };
    let names = operands
        .iter()
        .map(|operand| operand_name(operand))
        .collect::<darling::Result<Vec<_>>>()?;

    let result: Type = match &sig.output {
        ReturnType::Type(_, ty) => (**ty).clone(),
        ReturnType::Default => syn::parse_quote!(__eggfold_op::Void),
    };
    let is_whole = matches!(part, Part::Whole(_));
    let last = if is_whole { syn::parse_quote!(impl AnyType) } else { result.clone() };
    let types = operands.iter().map(|operand| &*operand.ty).chain([&last]);
    let signature = types.enumerate().map(|(position, ty)| type_expr(ty, position, generics));

    let meaning = if is_whole || block.stmts.is_empty() {
        quote!(None)
    } else {
        let (indices, statements) = (0..names.len(), &block.stmts);
        quote!(Some(|#eval, __operands: &[__eggfold_op::Bits]| {
            #(#[allow(unused_variables)] let #names = __operands[#indices];)*
            #(#statements)*
        }))
    };
    let properties = properties(options, &names, part)?;
    let (allowed, terms) = match part {
        Part::Whole(results) => {
            let operands = quote!(#(#names),*);
            (quote!(#[allow(dead_code)]), quote!((#(#results(#operands)),*)))
        }
        _ => {
            let term = quote!(__eggfold_op::AnyType::from_term(__eggfold_op::apply(
                #name::OP,
                &[#(__eggfold_op::AnyType::term(#names)),*],
                <#result as __eggfold_op::AnyType>::TYPE,
            )));
            (TokenStream::new(), term)
        }
    };
    let text = name.to_string().trim_start_matches("r#").to_owned();
    let (written, docs) = (written(generics, &operands, &sig.output), doc_lines(attrs));
    let doc = format!("Names the op of [`{text}()`].");

    Ok(quote! {
        #(#attrs)*
        #[allow(clippy::too_many_arguments)]
        #allowed
        #vis fn #name #generics(#(#operands),*) -> #result {
            #terms
        }

        #[doc = #doc]
        #[doc(hidden)]
        #[allow(non_camel_case_types)]
        #vis enum #name {}

        impl #name {
            /// The op.
            #[allow(unsafe_code)]
            #vis const OP: __eggfold_op::Op = {
                #[__eggfold_op::linkme::distributed_slice(__eggfold_op::OPS)]
                #[linkme(crate = __eggfold_op::linkme)]
                static DEFINITION: __eggfold_op::Definition = __eggfold_op::Definition {
                    name: #text,
                    module: module_path!(),
                    written: #written,
                    doc: concat!(#(#docs, "\n"),*),
                    signature: &[#(#signature),*],
                    meaning: #meaning,
                    #properties
                }
                .corrected();
                __eggfold_op::Op::new(&DEFINITION)
            };
        }
    })
}

/// The signature that rules see, after the op's name.
fn written(generics: &syn::Generics, operands: &[&PatType], result: &ReturnType) -> String {
    let tight = |tokens: &dyn ToTokens| one_line(&tokens).replace(" :", ":");
    let list = |parts: Vec<String>| parts.join(", ");
    let parameters = list(generics.params.iter().map(|it| tight(it)).collect());
    let parameters = if parameters.is_empty() { parameters } else { format!("<{parameters}>") };
    let operands = list(operands.iter().map(|it| tight(it)).collect());
    format!("{parameters}({operands}) {}", tight(result)).trim_end().to_owned()
}

fn properties(options: &Options, operands: &[&Ident], part: Part) -> darling::Result<TokenStream> {
    let spelling = match (&options.instruction, &options.intrinsic) {
        _ if matches!(part, Part::Result(..)) => quote!(None),
        (Some(keyword), _) => {
            let keyword = keyword.to_token_stream().to_string();
            quote!(Instruction(#keyword))
        }
        (_, Some(Verbatim(name))) => quote!(Intrinsic(#name)),
        _ => quote!(None),
    };
    let commute = match (options.commutative.is_present(), options.comparison.is_present()) {
        (true, _) => quote!(Operands),
        (_, true) => quote!(Comparison),
        _ => quote!(Never),
    };
    let mut immediates = u32::from(options.comparison.is_present());
    for element in options.immediates.iter().flat_map(|list| &list.elems) {
        let wanted = element.to_token_stream().to_string();
        let position = operands.iter().position(|name| **name == wanted);
        let position = position.ok_or_else(|| error(element, "the op has no such operand"))?;
        let bit = 1u32.checked_shl(position as u32);
        immediates |=
            bit.ok_or_else(|| error(element, "an immediate is among the first 32 operands"))?;
    }
    let or = |given: &Option<Expr>, default: TokenStream| {
        given.as_ref().map_or(default, Expr::to_token_stream)
    };
    let effect = or(&options.effect, quote!(Pure));
    let shape = match part {
        Part::Whole(results) => quote!(Results(&[#(#results::OP),*])),
        _ => or(&options.shape, quote!(Lanewise)),
    };
    let variance = or(&options.variance, quote!(Inherited));
    let (cost, result_of) = match part {
        Part::Result(whole, index) => (quote!(0), quote!(Some((|| #whole::OP, #index)))),
        _ => (or(&options.cost, quote!(1)), quote!(None)),
    };
    let flags = options.flags.iter().flat_map(|list| &list.elems);
    let data = options.data.as_ref().map_or(quote!(None), |Verbatim(data)| quote!(Some(&#data)));
    let on_vectors = options.on_vectors.as_ref().map_or(quote!(None), |op| quote!(Some(#op::OP)));
    let (hides_poison, arithmetic) =
        (options.hides_poison.is_present(), options.arithmetic.is_present());
    Ok(quote! {
        spelling: __eggfold_op::Spelling::#spelling,
        flags: __eggfold_op::Flags::NONE #(.union(#flags))*,
        effect: __eggfold_op::Effect::#effect,
        shape: __eggfold_op::Shape::#shape,
        commute: __eggfold_op::Commute::#commute,
        variance: __eggfold_op::Variance::#variance,
        immediates: #immediates,
        cost: #cost,
        hides_poison: #hides_poison,
        arithmetic: #arithmetic,
        data: #data,
        result_of: #result_of,
        on_vectors: #on_vectors,
    })
}

fn operand_name(operand: &PatType) -> darling::Result<&Ident> {
    match &*operand.pat {
        Pat::Ident(name) => Ok(&name.ident),
        other => Err(error(other, "an operand is a plain name")),
    }
}

/// The `TypeExpr` of a signature's type. Each `impl Trait` is a variable of its own.
fn type_expr(ty: &Type, position: usize, generics: &syn::Generics) -> TokenStream {
    let variable = |index: usize, bound: Option<&TypeParamBound>| {
        let (index, class) =
            (index as u8, bound.map_or(quote!(AnyType), ToTokens::to_token_stream));
        quote!(__eggfold_op::TypeExpr::Variable(#index, __eggfold_op::TypeClass::#class))
    };
    let written = ty.to_token_stream().to_string();
    let declared = generics.type_params().enumerate().find(|(_, param)| param.ident == written);
    match (ty, declared) {
        (Type::Group(group), _) => type_expr(&group.elem, position, generics),
        (Type::ImplTrait(anonymous), _) => {
            variable(generics.params.len() + position, anonymous.bounds.first())
        }
        (_, Some((index, param))) => variable(index, param.bounds.first()),
        _ => quote!(<#ty as __eggfold_op::AnyType>::TYPE),
    }
}
