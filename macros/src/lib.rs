//! The attributes of eggfold. They know no op: names are resolved and typed by rustc.
//!
//! Their expansions refer to a hidden module that every eggfold prelude brings into scope.

mod op;

use proc_macro::TokenStream;

/// Declares an op from a function that gives its signature and its meaning.
///
/// In the body each operand is a `Bits`, and so is the result. A first parameter `&mut Eval`
/// gives access to flags, poison and choices. An empty body declares an op whose result is not a
/// function of its operands.
///
/// | Key | Says |
/// |---|---|
/// | `instruction = "add"`, `intrinsic = "llvm.umin.{r}"` | how LLVM IR writes it |
/// | `flags = [Nsw, Nuw]` | the flags that it may carry |
/// | `commutative`, `comparison` | which operands may change places |
/// | `effect = Traps`, `shape = Scalar`, `variance = Uniform` | an `Effect`, `Shape` or `Variance` |
/// | `immediates = [name]` | operands that must be scalar constants |
/// | `cost = 4` | its cost, where an addition's is 1 |
/// | `hides_poison` | a poison operand does not by itself make the result poison |
/// | `arithmetic` | it obeys the denormal mode and quiets NaNs |
/// | `data = STATIC` | a value for `Op::data` |
#[proc_macro_attribute]
pub fn op(arguments: TokenStream, item: TokenStream) -> TokenStream {
    finish(op::expand(arguments.into(), item.into()))
}

fn finish(expansion: darling::Result<proc_macro2::TokenStream>) -> TokenStream {
    expansion.unwrap_or_else(darling::Error::write_errors).into()
}
