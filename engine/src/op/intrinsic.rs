//! Settles which op stands for an LLVM intrinsic.
//!
//! Any crate may declare an op for an intrinsic, also for one that has an op already. This module
//! takes a function's name and gives the ops that a call to it may be. It also takes a second op for
//! one intrinsic and gives the first, which is then the only one that programs and rules contain.

use std::cmp::Reverse;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Definition, Op, Shape, Spelling, TypeClass, TypeExpr};
use crate::dialect;

/// The ops that one name may stand for, best first.
pub(crate) type Candidates = SmallVec<[Op; 2]>;

/// The ops by their keyword, or by the part of their intrinsic's name before the types.
static BY_STEM: LazyLock<FxHashMap<&str, Candidates>> = LazyLock::new(|| {
    let mut table = FxHashMap::<_, Candidates>::default();
    for (op, stem) in Op::all().filter_map(|op| Some((op, op.stem()?))) {
        table.entry(stem).or_default().push(op);
    }
    table
});

/// What is known of each op, by its index.
static STANDINGS: LazyLock<Vec<Standing>> = LazyLock::new(|| {
    let standing = |op: Op| Standing {
        is_built_in: is_built_in(op),
        original: match op.result_of() {
            Some((whole, index)) => original(whole).results().map_or(op, |all| all[index]),
            None => original(op),
        },
    };
    Op::all().map(standing).collect()
});

struct Standing {
    is_built_in: bool,
    original: Op,
}

fn is_built_in(op: Op) -> bool {
    dialect::is_built_in(op.0.module)
}

/// As in LLVM, the types at the end of a name may be missing or stale, so each shorter name counts.
fn spelled_as(name: &str) -> Candidates {
    let without_type = |name: &&'_ str| match name.rsplit_once('.')? {
        (stem, suffix) if is_type(suffix) && name.len() < 200 => Some(stem.len()),
        _ => None,
    };
    let names = std::iter::successors(Some(name), |it| without_type(it).map(|end| &name[..end]));
    let mut ops: Candidates = names.filter_map(|it| BY_STEM.get(it)).flatten().copied().collect();
    let generics =
        |op: Op| op.signature().iter().filter(|ty| matches!(ty, TypeExpr::Variable(..))).count();
    ops.sort_by_key(|&op| {
        let among_users = (!is_built_in(op)).then(|| (Reverse(generics(op)), !op.has_meaning()));
        (among_users, op.name(), op.0.module)
    });
    ops
}

fn is_type(suffix: &str) -> bool {
    matches!(suffix.as_bytes(), [b'i' | b'f' | b'p' | b'v', b'0'..=b'9', ..])
        || matches!(suffix, "bf16" | "half" | "bfloat" | "float" | "double")
}

/// The op that this one repeats, or else itself.
fn original(op: Op) -> Op {
    let stem = op.stem().filter(|_| !is_built_in(op) && !op.is_machine());
    let candidates = stem.map(spelled_as).unwrap_or_default();
    candidates.into_iter().find(|&other| !other.is_machine() && repeats(op, other)).unwrap_or(op)
}

/// Whether `other` takes the types that `op` does. A built-in op has all the types that the
/// intrinsic is defined for, so a declaration that claims more still repeats it.
fn repeats(op: Op, other: Op) -> bool {
    let within = |narrow: TypeExpr, wide: TypeExpr| match (narrow, wide) {
        (TypeExpr::Exact(ty), TypeExpr::Variable(_, class)) => class.contains(ty),
        (TypeExpr::Variable(_, narrow), TypeExpr::Variable(_, wide)) => {
            narrow == wide || wide == TypeClass::AnyType
        }
        _ => narrow == wide,
    };
    let fits = |(&own, &theirs)| within(own, theirs) || is_built_in(other) && within(theirs, own);
    let result_count = |op: Op| op.results().map(|all| all.len());
    op.arity() == other.arity()
        && result_count(op) == result_count(other)
        && op.signature().iter().zip(other.signature()).all(fits)
}

impl Op {
    /// The ops that a call to the function of this name may be. The call's types decide among them.
    pub(crate) fn of_intrinsic(name: &str) -> Candidates {
        let mut ops = spelled_as(name);
        ops.retain(|op| matches!(op.spelling(), Spelling::Intrinsic(_)) && op.original() == *op);
        ops
    }

    fn stem(self) -> Option<&'static str> {
        match self.spelling() {
            Spelling::None => None,
            Spelling::Instruction(keyword) => Some(keyword),
            Spelling::Intrinsic(name) => Some(name.split_once(".{").map_or(name, |it| it.0)),
        }
    }

    /// The op that was there first for the same intrinsic or instruction, or else itself.
    pub(crate) fn original(self) -> Op {
        STANDINGS[self.index()].original
    }

    /// Whether the engine or a target declares it, and not a user's crate.
    pub(crate) fn is_built_in(self) -> bool {
        STANDINGS[self.index()].is_built_in
    }

    /// The name of its intrinsic without the types, if a user's crate declares it for one.
    pub(crate) fn users_intrinsic(self) -> Option<&'static str> {
        let is_intrinsic = matches!(self.spelling(), Spelling::Intrinsic(_));
        (is_intrinsic && !self.is_built_in()).then(|| self.stem()).flatten()
    }
}

impl Definition {
    /// Corrects a declaration that cannot be right. The `llvm.vector` intrinsics move values between
    /// lanes, so the default shape is wrong for them, and so is any meaning, which sees one lane.
    pub const fn corrected(mut self) -> Definition {
        if let Spelling::Intrinsic(name) = self.spelling
            && starts_with(name, "llvm.vector.")
        {
            self.meaning = None;
            if matches!(self.shape, Shape::Lanewise) {
                let is_scalar = starts_with(name, "llvm.vector.reduce.");
                let is_same_type = starts_with(name, "llvm.vector.reverse")
                    || starts_with(name, "llvm.vector.splice");
                self.shape = match () {
                    _ if is_scalar => Shape::Scalar,
                    _ if is_same_type && self.signature.len() > 1 => Shape::LikeOperand(0),
                    _ => Shape::Whole,
                };
            }
        }
        self
    }
}

const fn starts_with(name: &str, prefix: &str) -> bool {
    let (name, prefix, mut index) = (name.as_bytes(), prefix.as_bytes(), 0);
    while index < prefix.len() && index < name.len() && name[index] == prefix[index] {
        index += 1;
    }
    index == prefix.len()
}
