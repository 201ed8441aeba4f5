//! The effects of the intrinsics that are not ops.
//!
//! `.ll` files often declare intrinsics without attributes. This takes the name of one, and gives
//! whether it reads or writes memory and whether it is convergent.

use crate::op::Effect;

/// Intrinsics whose names start alike and whose effect is known, however they are declared.
///
/// A crate lists its own with [`intrinsic_families!`](crate::intrinsic_families).
#[derive(Clone, Copy, Debug)]
pub struct IntrinsicFamily {
    prefix: &'static str,
    pub(crate) effect: Effect,
    pub(crate) convergent: bool,
}

impl IntrinsicFamily {
    #[doc(hidden)]
    pub const fn new(prefix: &'static str, effect: Effect, convergent: bool) -> IntrinsicFamily {
        IntrinsicFamily { prefix, effect, convergent }
    }

    /// The family with the longest prefix that is made of whole parts of `name`.
    pub(crate) fn of(name: &str) -> Option<&'static IntrinsicFamily> {
        let name = name.strip_prefix("llvm.")?;
        let fits = |family: &&IntrinsicFamily| {
            let rest = name.strip_prefix(family.prefix);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let families = registry::INTRINSIC_FAMILIES.iter().copied().flatten();
        families.filter(fits).max_by_key(|family| family.prefix.len())
    }
}

// The registry is a linker section, which the lint counts as unsafe.
#[allow(unsafe_code)]
pub(super) mod registry {
    /// The families of every linked crate.
    #[linkme::distributed_slice]
    pub static INTRINSIC_FAMILIES: [&'static [super::IntrinsicFamily]];
}

/// States the effects of intrinsics that are not ops, by the start of their names after `llvm.`.
///
/// ```
/// # extern crate eggfold_engine as eggfold;
/// eggfold::intrinsic_families! {
///     Reads, convergent = true: "mygpu.sample" "mygpu.gather";
/// }
/// ```
#[macro_export]
macro_rules! intrinsic_families {
    ($($effect:ident, convergent = $convergent:literal: $($prefix:literal)*;)*) => {
        #[allow(unsafe_code)]
        const _: () = {
            use $crate::linkme;

            #[linkme::distributed_slice($crate::memory::INTRINSIC_FAMILIES)]
            #[linkme(crate = linkme)]
            static FAMILIES: &[$crate::memory::IntrinsicFamily] = &[$($(
                $crate::memory::IntrinsicFamily::new($prefix, $crate::op::Effect::$effect, $convergent),
            )*)*];
        };
    };
}

intrinsic_families! {
    Pure, convergent = false:
        "vector.reduce" "vector.reverse" "vector.extract" "vector.insert" "ptrmask" "expect"
        "powi" "tan" "asin" "acos" "atan" "atan2" "sinh" "cosh" "tanh" "sincos" "modf"
        "lround" "llround" "lrint" "llrint" "fptrunc.round" "arithmetic.fence"
        "convert.to.fp16" "convert.from.fp16" "is.constant" "objectsize";
    Reads, convergent = false: "masked.load" "masked.gather" "masked.expandload";
    Convergent, convergent = true: "experimental.convergence.anchor";
    Writes, convergent = false:
        "assume" "lifetime" "invariant" "memcpy" "memmove" "memset" "trap" "debugtrap"
        "experimental.noalias.scope.decl" "experimental.constrained" "sideeffect" "donothing"
        "stacksave" "stackrestore";
}
