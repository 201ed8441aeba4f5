//! The values of a body: parameters, constants and instructions. A [`Value`] has a [`Kind`], a type
//! and operands, and answers what passes ask of any instruction, such as its effects and
//! successors.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Access, Alloca, AtomicOp, BlockId, Call, CmpXchg, Constant, Notes, Other};
use super::{Position, Tail, Template, Type, ValueId};
use crate::op::{Effect, Flags, Op, Spelling};

/// The path to a member of an aggregate.
pub type Indices = SmallVec<[u32; 4]>;

/// An instruction's operands.
pub type Operands = SmallVec<[ValueId; 4]>;

/// What a value is. Each variant says what its operands are.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Kind {
    /// The parameter at this position. It is in no block.
    Param(u32),
    /// A constant. It is in no block, and need not be the only one with its value.
    Constant(Constant),
    /// An op on its operands. These, and nothing else, enter the e-graph.
    Op(Op),
    /// One operand for each of these predecessors.
    Phi(SmallVec<[BlockId; 4]>),
    /// A branch; no operands.
    Jump(BlockId),
    /// A branch on its one operand, to the first block if that is true.
    Branch([BlockId; 2]),
    /// The value, then each case's constant. The blocks are the default, then each case's.
    Switch(Box<[BlockId]>),
    /// The result, if there is one.
    Return,
    /// `unreachable`.
    Unreachable,
    /// The address.
    Load(Access),
    /// The value, then the address.
    Store(Access),
    /// The number of elements, if it is given.
    Alloca(Alloca),
    /// The base, then the indices into this type. `inbounds` always comes with `nusw`.
    GetElementPtr(Type),
    /// The arguments, then the inputs of each bundle, then the callee if the call is indirect.
    Call(Box<Call>),
    /// The address, then the value.
    AtomicRmw(AtomicOp, Access),
    /// The address, the expected value and the new one.
    CmpXchg(Box<CmpXchg>),
    /// No operands. Only the ordering and the scope mean anything.
    Fence(Access),
    /// The aggregate, which these indices lead into.
    ExtractValue(Indices),
    /// The aggregate, then the member that goes where these indices lead.
    InsertValue(Indices),
    /// A debug record. Its operands are weak uses: they keep nothing alive, and may become poison.
    Debug(Template),
    /// An instruction that is only passed through. Its operands fill its template.
    Other(Box<Other>),
}

/// A parameter, a constant or an instruction.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Value {
    /// What it is.
    pub kind: Kind,
    /// The type of its result.
    pub ty: Type,
    /// Its flags.
    pub flags: Flags,
    /// Every value that it uses.
    pub operands: Operands,
    /// Its name, without the `%`. The printer numbers those that have none.
    pub name: Option<Arc<str>>,
    /// Its metadata and the like.
    pub(crate) notes: Option<Box<Notes>>,
    /// Where it was read. A value that a pass made has [`Position::UNKNOWN`].
    pub position: Position,
    /// A call's tail marker.
    pub(crate) tail: Tail,
    pub(crate) noundef: bool,
}

impl Value {
    /// A value without flags, name or notes.
    #[inline]
    pub fn new(kind: Kind, ty: Type, operands: &[ValueId]) -> Value {
        // A copy of a fixed length needs no call.
        let few = std::array::from_fn(|index| operands.get(index).copied().unwrap_or_default());
        let operands = match operands.len() {
            length @ ..=4 => Operands::from_buf_and_len(few, length),
            _ => Operands::from_slice(operands),
        };
        Value {
            kind,
            ty,
            flags: Flags::NONE,
            operands,
            name: None,
            notes: None,
            position: Position::UNKNOWN,
            tail: Tail::None,
            noundef: false,
        }
    }

    /// The same value with these flags.
    #[inline]
    pub fn with_flags(self, flags: Flags) -> Value {
        Value { flags, ..self }
    }

    /// Its op, if it applies one.
    #[inline]
    pub fn op(&self) -> Option<Op> {
        match self.kind {
            Kind::Op(op) => Some(op),
            _ => None,
        }
    }

    /// Its constant, if it is one.
    #[inline]
    pub fn constant(&self) -> Option<&Constant> {
        match &self.kind {
            Kind::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    /// Its bits, if it is a scalar or splat constant.
    #[inline]
    pub fn bits(&self) -> Option<u128> {
        match self.kind {
            Kind::Constant(Constant::Bits(bits)) => Some(bits),
            _ => None,
        }
    }

    /// The blocks that a terminator may go to, once for each edge.
    #[inline]
    pub fn successors(&self) -> &[BlockId] {
        match &self.kind {
            Kind::Jump(target) => std::slice::from_ref(target),
            Kind::Branch(targets) => targets,
            Kind::Switch(targets) => targets,
            Kind::Other(other) => &other.successors,
            _ => &[],
        }
    }

    /// The same blocks, to be changed.
    #[inline]
    pub fn successors_mut(&mut self) -> &mut [BlockId] {
        match &mut self.kind {
            Kind::Jump(target) => std::slice::from_mut(target),
            Kind::Branch(targets) => targets,
            Kind::Switch(targets) => targets,
            Kind::Other(other) => &mut other.successors,
            _ => &mut [],
        }
    }

    /// Whether it ends a block. An `invoke` or `callbr` does so and has a result too.
    #[inline]
    pub fn is_terminator(&self) -> bool {
        match &self.kind {
            Kind::Jump(_) | Kind::Branch(_) | Kind::Switch(_) => true,
            Kind::Return | Kind::Unreachable => true,
            Kind::Other(other) => other.is_terminator,
            _ => false,
        }
    }

    /// Whether it is a landing pad or the like, which only phis may come before.
    pub(crate) fn is_pad(&self) -> bool {
        matches!(&self.kind, Kind::Other(other)
            if matches!(other.opcode, "landingpad" | "catchpad" | "cleanuppad" | "catchswitch"))
    }

    /// Whether it is a debug record, whose operands are weak uses.
    #[inline]
    pub fn is_debug_record(&self) -> bool {
        matches!(self.kind, Kind::Debug(_))
    }

    /// What ties it to its position. A volatile or ordered load counts as a write.
    #[inline]
    pub fn effect(&self) -> Effect {
        match &self.kind {
            Kind::Param(_) | Kind::Constant(_) | Kind::Phi(_) | Kind::Alloca(_) => Effect::Pure,
            Kind::GetElementPtr(_) | Kind::ExtractValue(_) | Kind::InsertValue(_) => Effect::Pure,
            Kind::Debug(_) => Effect::Pure,
            Kind::Op(op) => op.effect(),
            Kind::Load(access) if access.is_plain() => Effect::Reads,
            Kind::Call(call) => call.effect,
            Kind::Other(other) => other.effect,
            _ => Effect::Writes,
        }
    }

    /// Whether the instruction must stay even if nothing uses it.
    ///
    /// A debug record has none, but passes keep it: see [`Value::is_debug_record`].
    #[inline]
    pub fn has_side_effects(&self) -> bool {
        self.effect() == Effect::Writes
    }

    /// Whether it may depend on which lanes are active.
    pub fn is_convergent(&self) -> bool {
        match &self.kind {
            Kind::Op(op) => matches!(op.effect(), Effect::Convergent | Effect::Writes),
            Kind::Call(call) => call.convergent,
            Kind::Other(other) => matches!(other.opcode, "call" | "invoke" | "callbr"),
            _ => false,
        }
    }

    /// The keyword of its instruction, such as `add`, `load` or `call`.
    pub fn opcode(&self) -> &'static str {
        match &self.kind {
            Kind::Param(_) => "parameter",
            Kind::Constant(_) => "constant",
            Kind::Op(op) => match op.spelling() {
                Spelling::Instruction(keyword) => keyword,
                Spelling::Intrinsic(_) => "call",
                Spelling::None => op.name(),
            },
            Kind::Phi(_) => "phi",
            Kind::Jump(_) | Kind::Branch(_) => "br",
            Kind::Switch(_) => "switch",
            Kind::Return => "ret",
            Kind::Unreachable => "unreachable",
            Kind::Load(_) => "load",
            Kind::Store(_) => "store",
            Kind::Alloca(_) => "alloca",
            Kind::GetElementPtr(_) => "getelementptr",
            Kind::Call(_) => "call",
            Kind::AtomicRmw(..) => "atomicrmw",
            Kind::CmpXchg(_) => "cmpxchg",
            Kind::Fence(_) => "fence",
            Kind::ExtractValue(_) => "extractvalue",
            Kind::InsertValue(_) => "insertvalue",
            Kind::Debug(_) => "debug record",
            Kind::Other(other) => other.opcode,
        }
    }
}
