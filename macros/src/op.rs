//! `#[op]`: one function becomes an op's definition, its meaning and its typed constructor.

use darling::FromMeta;
use darling::ast::NestedMeta;
use darling::util::Flag;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Expr, ExprArray, FnArg, Ident, ItemFn, Pat, PatType, ReturnType, Type, TypeParamBound};

use crate::syntax::error;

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
    data: Option<Expr>,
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
    let ItemFn { attrs, vis, sig, block, .. } = &function;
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
    let types = operands.iter().map(|operand| &*operand.ty).chain([&result]);
    let signature = types.enumerate().map(|(position, ty)| type_expr(ty, position, generics));

    let meaning = if block.stmts.is_empty() {
        quote!(None)
    } else {
        let indices = 0..names.len();
        quote!(Some(|#eval, __operands: &[__eggfold_op::Bits]| {
            #(#[allow(unused_variables)] let #names = __operands[#indices];)*
            #block
        }))
    };
    let properties = properties(&options, &names)?;
    let text = name.to_string().trim_start_matches("r#").to_owned();
    let doc = format!("Names the op of [`{text}()`].");

    Ok(quote! {
        #(#attrs)*
        #[allow(clippy::too_many_arguments)]
        #vis fn #name #generics(#(#operands),*) -> #result {
            __eggfold_op::AnyType::from_term(__eggfold_op::apply(
                #name::OP,
                &[#(__eggfold_op::AnyType::term(#names)),*],
                <#result as __eggfold_op::AnyType>::TYPE,
            ))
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
                    signature: &[#(#signature),*],
                    meaning: #meaning,
                    #properties
                };
                __eggfold_op::Op::new(&DEFINITION)
            };
        }
    })
}

fn properties(options: &Options, operands: &[&Ident]) -> darling::Result<TokenStream> {
    let spelling = match (&options.instruction, &options.intrinsic) {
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
    let mut immediates = u16::from(options.comparison.is_present());
    for element in options.immediates.iter().flat_map(|list| &list.elems) {
        let wanted = element.to_token_stream().to_string();
        let position = operands.iter().position(|name| **name == wanted);
        immediates |= 1 << position.ok_or_else(|| error(element, "the op has no such operand"))?;
    }
    let or = |given: &Option<Expr>, default: TokenStream| {
        given.as_ref().map_or(default, Expr::to_token_stream)
    };
    let effect = or(&options.effect, quote!(Pure));
    let shape = or(&options.shape, quote!(Lanewise));
    let variance = or(&options.variance, quote!(Inherited));
    let cost = or(&options.cost, quote!(1));
    let flags = options.flags.iter().flat_map(|list| &list.elems);
    let data = options.data.as_ref().map_or(quote!(None), |data| quote!(Some(&#data)));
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
