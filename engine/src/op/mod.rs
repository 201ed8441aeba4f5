//! Ops: what an e-node applies. Any crate declares them with `#[op]`.

pub(crate) mod condition;
mod eval;
pub(crate) mod flags;
mod intrinsic;
pub(crate) mod sample;
mod signature;

use std::any::Any;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::LazyLock;

pub use condition::{Condition, conditions};
pub use eval::{Choices, Eval, Evaluation, FirstChoice, Outcome, Scalar};
pub use flags::Flags;
pub(crate) use intrinsic::Candidates;
pub use signature::{TypeClass, TypeExpr};

use smallvec::SmallVec;

use crate::semantics::Bits;

/// An operation: a generic one such as `add`, a target's intrinsic, or a machine instruction.
///
/// The op of `fn add` is `add::OP`.
#[derive(Clone, Copy)]
pub struct Op(&'static Definition);

/// What ties an op to its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effect {
    /// Nothing: it floats.
    Pure,
    /// Some operands make its behaviour undefined, so it may not run where it did not.
    Traps,
    /// Its result depends on which lanes are active.
    Convergent,
    /// It reads memory, and is dead if unused.
    Reads,
    /// It writes memory or has another side effect.
    Writes,
}

/// How an op treats vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// Each lane of the result depends on that lane of the operands alone.
    Lanewise,
    /// The result is a scalar, whatever the operands are.
    Scalar,
    /// The result has as many lanes as this operand.
    LikeOperand(u8),
    /// The result has a type of its own; in a rule's result, that of the root.
    Whole,
    /// The result is a struct of two lanewise ops on the same operands.
    Pair(Op, Op),
    /// The result is a struct of these lanewise ops on the same operands. `#[op(results = ..)]`
    /// gives this shape, and then one instruction computes them all.
    Results(&'static [Op]),
    /// The result is a scalar: this binary op, folded over the lanes of the one vector operand from
    /// the first lane on. Each step has the reduction's flags.
    Reduce(Op),
}

/// Which operands may change places.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Commute {
    /// None.
    Never,
    /// The first two.
    Operands,
    /// The second and third, if the first, a predicate, is swapped too.
    Comparison,
}

/// How the lanes of a wave relate in an op's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Variance {
    /// They agree if they agree in every operand.
    Inherited,
    /// They always agree.
    Uniform,
    /// They may always differ.
    Divergent,
}

/// How LLVM IR writes an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Spelling {
    /// It cannot be written, so `opt` never chooses it.
    None,
    /// As the instruction with this keyword.
    Instruction(&'static str),
    /// As a call. In the name, `{r}` stands for the result's type and `{0}` for an operand's,
    /// and `{r1}` for the second field of the result.
    Intrinsic(&'static str),
}

/// The function that gives an op's result from its operands.
#[doc(hidden)]
pub type Meaning = fn(&mut Eval<'_>, &[Bits]) -> Bits;

/// What the `op` attribute records.
#[doc(hidden)]
pub struct Definition {
    pub name: &'static str,
    pub module: &'static str,
    /// Its signature as written, after its name.
    pub written: &'static str,
    pub doc: &'static str,
    /// The operands' types, then the result's.
    pub signature: &'static [TypeExpr],
    pub spelling: Spelling,
    pub flags: Flags,
    pub effect: Effect,
    pub shape: Shape,
    pub commute: Commute,
    pub variance: Variance,
    /// One bit for each operand that must be a scalar constant.
    pub immediates: u32,
    pub cost: u16,
    /// The meaning itself says when the result is poison.
    pub hides_poison: bool,
    /// Float operands and results obey the denormal mode, and a NaN result has any sign and payload.
    pub arithmetic: bool,
    pub meaning: Option<Meaning>,
    pub data: Option<&'static (dyn Any + Sync)>,
    /// The op of which this is one result, and its index. The two ops name each other, so a function
    /// stands between them.
    pub result_of: Option<(fn() -> Op, usize)>,
    /// The generic op that it means where an operand or its result is a vector.
    pub on_vectors: Option<Op>,
}

// The registry is a linker section, which the lint counts as unsafe.
#[allow(unsafe_code)]
pub(crate) mod registry {
    /// Every declared op.
    #[linkme::distributed_slice]
    pub static OPS: [super::Definition];
}

impl Op {
    #[doc(hidden)]
    pub const fn new(definition: &'static Definition) -> Op {
        Op(definition)
    }

    #[inline]
    pub(crate) const fn definition(self) -> &'static Definition {
        self.0
    }

    /// Every op of every linked crate, in no particular order.
    pub fn all() -> impl Iterator<Item = Op> {
        registry::OPS.iter().map(Op)
    }

    /// The name of its function in rules.
    pub const fn name(self) -> &'static str {
        self.0.name
    }

    /// Its module, its signature after its name, and its doc comment.
    #[doc(hidden)]
    pub const fn declaration(self) -> [&'static str; 3] {
        [self.0.module, self.0.written, self.0.doc]
    }

    /// The number of operands.
    #[inline]
    pub const fn arity(self) -> usize {
        self.0.signature.len() - 1
    }

    /// How LLVM IR writes it.
    pub const fn spelling(self) -> Spelling {
        self.0.spelling
    }

    /// The flags that it may carry.
    #[inline]
    pub const fn flags(self) -> Flags {
        self.0.flags
    }

    /// What ties it to its position.
    #[inline]
    pub const fn effect(self) -> Effect {
        self.0.effect
    }

    /// How it treats vectors.
    #[inline]
    pub const fn shape(self) -> Shape {
        self.0.shape
    }

    /// The op that gives each member of its result, if that is a struct.
    #[inline]
    pub(crate) fn results(self) -> Option<SmallVec<[Op; 2]>> {
        match self.0.shape {
            Shape::Pair(first, second) => Some([first, second].into()),
            Shape::Results(results) => Some(results.into()),
            _ => None,
        }
    }

    /// The op that it folds over the lanes of its operand, if it is a reduction.
    #[inline]
    pub(crate) fn reduction_step(self) -> Option<Op> {
        let Shape::Reduce(step) = self.0.shape else { return None };
        Some(step)
    }

    /// The op of which this is one result, and its index there.
    #[inline]
    pub(crate) fn result_of(self) -> Option<(Op, usize)> {
        self.0.result_of.map(|(whole, index)| (whole(), index))
    }

    /// Its results, if they exist only as projections of it. Those of a `with.overflow` do not:
    /// they are ops of their own, such as `add`.
    #[inline]
    pub(crate) fn projections(self) -> Option<&'static [Op]> {
        let Shape::Results(results) = self.0.shape else { return None };
        results.first()?.result_of().filter(|&(whole, _)| whole == self).map(|_| results)
    }

    /// Which operands may change places.
    #[inline]
    pub const fn commute(self) -> Commute {
        self.0.commute
    }

    /// How the lanes of a wave relate in its result.
    #[inline]
    pub const fn variance(self) -> Variance {
        self.0.variance
    }

    /// Whether this operand must be a scalar constant, even when the others are vectors.
    #[inline]
    pub const fn is_immediate(self, operand: usize) -> bool {
        operand < u32::BITS as usize && self.0.immediates >> operand & 1 == 1
    }

    /// Its rough cost, where a plain addition costs 1.
    #[inline]
    pub const fn cost(self) -> u32 {
        self.0.cost as u32
    }

    /// Whether it is float arithmetic, which obeys the denormal mode and quiets NaNs.
    #[inline]
    pub const fn is_arithmetic(self) -> bool {
        self.0.arithmetic
    }

    /// Whether [`Op::evaluate`] can compute it.
    pub const fn has_meaning(self) -> bool {
        self.0.meaning.is_some()
    }

    /// What its crate attached with `data = ..`, if that is a `T`.
    pub fn data<T: Any>(self) -> Option<&'static T> {
        let data: &dyn Any = self.0.data?;
        data.downcast_ref()
    }

    /// Whether it is a machine instruction, or part of one: an op with `data`. Combines neither
    /// fold nor match those.
    #[inline]
    pub const fn is_machine(self) -> bool {
        self.0.data.is_some()
    }

    /// A number below `Op::all().count()`, for tables. It differs from build to build.
    #[inline]
    pub fn index(self) -> usize {
        // Each look at the registry checks it anew.
        static FIRST: LazyLock<usize> = LazyLock::new(|| registry::OPS.as_ptr().addr());
        (self.address() - *FIRST) / size_of::<Definition>()
    }

    #[inline]
    pub(crate) fn address(self) -> usize {
        std::ptr::from_ref(self.0).addr()
    }
}

impl PartialEq for Op {
    #[inline]
    fn eq(&self, other: &Op) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Op {}

/// By address, which differs from run to run: never iterate over a hash table of ops.
impl Hash for Op {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_usize(self.address());
    }
}

impl Ord for Op {
    fn cmp(&self, other: &Op) -> Ordering {
        if self == other {
            return Ordering::Equal;
        }
        self.name().cmp(other.name()).then(self.address().cmp(&other.address()))
    }
}

impl PartialOrd for Op {
    fn partial_cmp(&self, other: &Op) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Debug for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
