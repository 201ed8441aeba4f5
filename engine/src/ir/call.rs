//! Calls that are not ops, and calling conventions. A [`Call`] takes its effect on memory and its
//! convergence from the callee's name or attributes.

use std::sync::Arc;

use super::{Attributes, GlobalId, Type};
use crate::dialect;
use crate::keyword::keyword_enum;
use crate::memory::IntrinsicFamily;
use crate::op::{Effect, Op};

/// A call that is not an op.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Call {
    /// What it calls.
    pub callee: Callee,
    /// How many of the operands are arguments.
    pub arguments: usize,
    /// Its operand bundles.
    pub(crate) bundles: Vec<Bundle>,
    /// Its calling convention.
    pub convention: Convention,
    /// The callee's function type, if that is variadic.
    pub variadic: Option<Type>,
    /// What ties it to its position.
    pub effect: Effect,
    /// Whether it may depend on which lanes are active.
    pub convergent: bool,
}

impl Call {
    /// A call about which nothing is known.
    pub fn new(callee: Callee, arguments: usize) -> Call {
        Call {
            callee,
            arguments,
            bundles: Vec::new(),
            convention: Convention::C,
            variadic: None,
            effect: Effect::Writes,
            convergent: true,
        }
    }

    /// The function that it calls directly.
    pub fn target(&self) -> Option<GlobalId> {
        match self.callee {
            Callee::Global(id) => Some(id),
            _ => None,
        }
    }

    /// Which of its operands are the inputs of the bundle with this tag.
    pub fn bundle(&self, tag: &str) -> Option<std::ops::Range<usize>> {
        let position = self.bundles.iter().position(|bundle| &*bundle.tag == tag)?;
        let start =
            self.arguments + self.bundles[..position].iter().map(|it| it.inputs).sum::<usize>();
        Some(start..start + self.bundles[position].inputs)
    }

    /// Whether an op has all the effects that a call is known to have, from the callee's name or the
    /// attributes. A call without a result is there only for its side effect.
    pub(crate) fn may_become(op: Op, name: &str, ty: Type, attributes: [&Attributes; 2]) -> bool {
        let has = |wanted| attributes.iter().any(|list| list.has(wanted));
        let memory = |access: &str| {
            attributes.iter().any(|list| list.text("memory").is_some_and(|it| it.contains(access)))
        };
        let family = IntrinsicFamily::of(name);
        let is_convergent = family.is_some_and(|it| it.convergent) || has("convergent");
        let effect = match family {
            Some(family) => family.effect,
            None if ty == Type::VOID || memory("write") || has("writeonly") => Effect::Writes,
            None if memory("read") || has("readonly") => Effect::Reads,
            None => Effect::Pure,
        };
        match op.effect() {
            Effect::Writes => true,
            own @ Effect::Convergent => effect == own || effect == Effect::Pure,
            own => !is_convergent && (effect == own || effect == Effect::Pure),
        }
    }

    /// Sets the effect from the callee's name, or else from its attributes and the call's.
    pub(crate) fn classify(&mut self, name: &str, attributes: [&Attributes; 2]) {
        let has = |wanted| attributes.iter().any(|list| list.has(wanted));
        let family = IntrinsicFamily::of(name);
        self.convergent = family.is_none_or(|family| family.convergent) || has("convergent");
        self.effect = match family {
            Some(family) => family.effect,
            None if !(has("nounwind") && has("willreturn")) => Effect::Writes,
            None if attributes.iter().any(|list| list.only_reads_memory()) => Effect::Reads,
            None => Effect::Writes,
        };
        let is_inert = |bundle: &Bundle| &*bundle.tag == "convergencectrl";
        if !self.bundles.iter().all(is_inert) || has("strictfp") {
            self.effect = Effect::Writes;
        }
    }
}

/// What a call calls.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Callee {
    /// A global of the module.
    Global(GlobalId),
    /// The call's last operand.
    Indirect,
    /// Inline assembly, as it is written from `asm` on.
    Asm(Arc<str>),
}

/// An operand bundle, such as `"convergencectrl"(token %t)`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub(crate) struct Bundle {
    /// Its tag.
    pub tag: Arc<str>,
    /// How many of the call's operands are its inputs.
    pub inputs: usize,
}

keyword_enum! {
    /// The marker before `call`.
    #[derive(Default)]
    pub(crate) Tail {
        #[default]
        None = "",
        May = "tail",
        Must = "musttail",
        Never = "notail",
    }
}

/// A calling convention.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Convention {
    /// The default.
    #[default]
    C,
    /// Any other, as it is written: `fastcc`, `spir_kernel`, `cc 10`.
    Named(Arc<str>),
}

impl Convention {
    /// How LLVM IR writes it.
    pub fn keyword(&self) -> &str {
        match self {
            Convention::C => "ccc",
            Convention::Named(keyword) => keyword,
        }
    }

    /// Whether it is that of a compute kernel.
    pub fn is_kernel(&self) -> bool {
        self.keyword().ends_with("_kernel")
    }

    /// Whether it is that of a graphics shader's entry point.
    pub fn is_shader(&self) -> bool {
        dialect::is_shader(self.keyword())
    }
}
