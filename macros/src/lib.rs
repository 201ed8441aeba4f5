//! The attributes of eggfold. They know no op: names are resolved and typed by rustc.
//!
//! Their expansions refer to a hidden module that every eggfold prelude brings into scope.

mod guard;
mod mistake;
mod op;
mod pattern;
mod predicate;
mod result;
mod rule;
mod syntax;

use proc_macro::TokenStream;

/// Declares an op from a function that gives its signature and its meaning.
///
/// In the body each operand is a `Bits`, and so is the result. A first parameter `&mut Eval`
/// gives access to flags, poison and choices. An empty body declares an op whose result is not a
/// function of its operands.
///
/// | Key | Says |
/// |---|---|
/// | `instruction = add`, `intrinsic = "llvm.umin.{r}"` | how LLVM IR writes it |
/// | `flags = [Nsw, Nuw]` | the flags that it may carry |
/// | `commutative`, `comparison` | which operands may change places |
/// | `effect = Traps`, `shape = Scalar`, `variance = Uniform` | an `Effect`, `Shape` or `Variance` |
/// | `immediates = [name]` | operands that must be scalar constants |
/// | `cost = 4` | its cost, where an addition's is 1 |
/// | `hides_poison` | a poison operand does not by itself make the result poison |
/// | `arithmetic` | it obeys the denormal mode and quiets NaNs |
/// | `on_vectors = reshape` | for proofs, the generic op that it means where an operand or its result is a vector |
/// | `data = STATIC` | a value for `Op::data` |
/// | `results = [sum, carry]` | it returns a tuple, and rules name each member by one of these ops |
#[proc_macro_attribute]
pub fn op(arguments: TokenStream, item: TokenStream) -> TokenStream {
    finish(op::expand(arguments.into(), item.into()))
}

/// Declares a rule that simplifies generic ops. `docs/rules.md` describes the language.
///
/// | Key | Says |
/// |---|---|
/// | `predicates = [A, not(B), any(C, D)]` | the subtargets on which it is enabled |
/// | `equal` | each side refines the other, so the two join one e-class |
/// | `when = guard` | a guard for every arm |
/// | `each(op = [a, b], other = [c, d])` | the arms stand once for each column |
/// | `first` | only the first arm that applies fires |
/// | `cleanup` | it also runs on what legalization produces |
/// | `approximate`, `ulps = 2.5` | it holds only over the reals, or to within a bound |
#[proc_macro_attribute]
pub fn combine(arguments: TokenStream, item: TokenStream) -> TokenStream {
    finish(rule::expand("Combine", arguments.into(), item.into()))
}

/// Declares a rule that expands an op for which the target has no instruction.
///
/// It takes the keys of [`macro@combine`].
#[proc_macro_attribute]
pub fn legalize(arguments: TokenStream, item: TokenStream) -> TokenStream {
    finish(rule::expand("Legalize", arguments.into(), item.into()))
}

/// Declares a rule that offers machine instructions for generic ops.
///
/// It takes the keys of [`macro@combine`].
#[proc_macro_attribute]
pub fn select(arguments: TokenStream, item: TokenStream) -> TokenStream {
    finish(rule::expand("Select", arguments.into(), item.into()))
}

/// Makes a function usable in patterns and results, with literals and flags as they have there.
#[proc_macro_attribute]
pub fn fragment(arguments: TokenStream, item: TokenStream) -> TokenStream {
    without_keys(arguments, finish(rule::fragment(item.into())))
}

/// Turns `fn has_feature(subtarget: &S) -> bool` into the predicate `HasFeature`.
#[proc_macro_attribute]
pub fn predicate(arguments: TokenStream, item: TokenStream) -> TokenStream {
    without_keys(arguments, finish(predicate::expand(item.into())))
}

/// A key that was ignored today could not be given a meaning later.
fn without_keys(arguments: TokenStream, mut expansion: TokenStream) -> TokenStream {
    if !arguments.is_empty() {
        let arguments = proc_macro2::TokenStream::from(arguments);
        let error = syn::Error::new_spanned(arguments, "this attribute takes no keys");
        expansion.extend(TokenStream::from(error.into_compile_error()));
    }
    expansion
}

fn finish(expansion: darling::Result<proc_macro2::TokenStream>) -> TokenStream {
    expansion.unwrap_or_else(darling::Error::write_errors).into()
}
