//! Keeps a rule from offering code that cannot be translated.
//!
//! A proof shows that a rule's result has the right value. It does not show that a chip can compute
//! it: `v_and_b32` means `and` at any width, and `s_add_u32` means `add` on divergent values too.
//! [`is_legal`] takes one machine node, and selection passes over those that it refuses. What depends
//! on a node's user is known only after extraction, so [`check_uses`] takes the selected function and
//! gives an error.

use eggfold_engine::egraph::{Graph, Id, Node};
use eggfold_engine::ir::{Body, Position, Type, Value};
use eggfold_engine::op::{Effect, Op, TypeExpr};
use eggfold_engine::semantics::Bits;

use crate::rules::bank::DIVERGENT;
use crate::target::abi::Description;
use crate::target::isa::matrix::{Arrangement, Controls};
use crate::target::isa::{self, Behaviour, Class, Format, MaskOps, Opcode, Role, Traits, Ty};
use crate::target::mir::Select;
use crate::target::ops::pseudo::{Pseudo, base_and_offset};
use crate::target::subtarget::{Feature, Subtarget};

/// The widest value that any instruction reads or writes.
const MOST_BITS: u32 = 1024;

/// The instructions that read or set a field of a hardware register.
pub(super) const HARDWARE_REGISTERS: [Opcode; 3] =
    [isa::s_getreg_b32::OPCODE, isa::s_setreg_b32::OPCODE, isa::s_setreg_imm32_b32::OPCODE];

/// Why selection gave no code that can be translated.
#[derive(Debug)]
pub(crate) struct Illegal {
    pub(crate) message: String,
    pub(crate) position: Position,
}

/// What is wrong with a machine op that is neither a row of the table nor a pseudo op.
pub(super) fn explain_unknown(op: Op) -> Illegal {
    let message = match isa::declared(op) {
        Some(Err(cause)) => format!("the instruction `{op}` is declared wrongly: {cause}"),
        _ => format!("a rule offers `{op}`, whose `data` is not an AMDGPU `Instruction`"),
    };
    Illegal { message, position: Position::UNKNOWN }
}

#[inline]
fn size(ty: Type) -> u32 {
    ty.scalar_bits() * ty.lanes().unwrap_or(1)
}

/// Whether registers hold it as it is. A truth value is a lane mask instead.
#[inline]
fn is_data(ty: Type) -> bool {
    is_dword(ty)
        || (ty.is_int() || ty.is_float()) && ty.element() != Type::I1 && size(ty) <= MOST_BITS
}

/// Whether it is one of the two commonest types, which need no closer look.
#[inline]
fn is_dword(ty: Type) -> bool {
    ty == Type::I32 || ty == Type::F32
}

/// One machine node, and the function that it is offered for.
pub(super) struct Offer<'a> {
    pub(super) graph: &'a Graph,
    pub(super) node: &'a Node,
    pub(super) description: &'a Description,
    pub(super) subtarget: &'a Subtarget,
}

/// Whether the chip can run a node with the types and the operands that it has. The answer is `None`
/// if its op is not one of this target's.
pub(super) fn is_legal(offer: &Offer) -> Option<bool> {
    let op = offer.node.op();
    let fits = match Opcode::with_role(op) {
        Some((opcode, role)) => opcode.exists_on(offer.subtarget) && offer.fits_row(opcode, role),
        None => offer.fits_pseudo(Pseudo::of(op)?),
    };
    Some(fits && (0..op.arity()).all(|index| !op.is_immediate(index) || offer.is_constant(index)))
}

impl Offer<'_> {
    #[inline]
    fn operand(&self, index: usize) -> Id {
        self.node.operands()[index]
    }

    #[inline]
    fn ty(&self, index: usize) -> Type {
        self.graph.node(self.operand(index)).ty()
    }

    fn operand_types(&self) -> impl Iterator<Item = Type> {
        self.node.operands().iter().map(|&operand| self.graph.node(operand).ty())
    }

    /// The types of its operands, and that of its result unless it has none.
    fn types(&self) -> impl Iterator<Item = Type> {
        let has_result = !matches!(self.node.op().signature(), [.., TypeExpr::Exact(Type::VOID)]);
        self.operand_types().chain(has_result.then(|| self.node.ty()))
    }

    #[inline]
    fn is_constant(&self, index: usize) -> bool {
        self.graph.bits(self.operand(index)).is_some()
    }

    #[inline]
    fn is_uniform(&self, index: usize) -> bool {
        self.graph.facts(self.operand(index)).uniformity != DIVERGENT
    }

    fn fits_row(&self, opcode: Opcode, role: Role) -> bool {
        let format = opcode.format();
        match opcode.behaviour() {
            // The machine verifier compares the sizes with those of the instruction.
            _ if format.is_memory() => self.types().all(is_data),
            Behaviour::Matrix(matrix) => {
                let arrangement = Arrangement::of(self.subtarget);
                let [a, b, c] = matrix.registers(arrangement).map(|count| 32 * u32::from(count));
                let controls = self.graph.bits(self.operand(3)).and_then(Bits::known);
                self.types().all(is_data)
                    && self.types().map(size).eq([a, b, c, 32, c])
                    && controls.is_some_and(|it| matrix.takes(Controls(it as u32), arrangement))
            }
            Behaviour::Alu => self.fits_alu(opcode, role),
            // Those with a side effect swap or index registers, which ops cannot name.
            _ if format.is_valu() => {
                self.node.op().effect() != Effect::Writes && self.fits_alu(opcode, role)
            }
            Behaviour::Special if opcode == isa::pseudo_trap_with_queue::OPCODE => {
                self.ty(0) == Type::I64
            }
            Behaviour::Special if HARDWARE_REGISTERS.contains(&opcode) => {
                self.is_constant(0)
                    && (opcode != isa::s_setreg_imm32_b32::OPCODE || self.is_constant(1))
            }
            Behaviour::Special => {
                matches!(format, Format::Sopp | Format::Pseudo)
                    && !opcode.ends_flow()
                    && !opcode.is_site()
                    && ![Opcode::COPY, Opcode::UNDEF].contains(&opcode)
            }
            _ => false,
        }
    }

    fn fits_alu(&self, opcode: Opcode, role: Role) -> bool {
        let (ty, is_scalar) = (self.node.ty(), opcode.format().is_salu());
        let is_mask_logic = is_scalar
            && ty == Type::I1
            && role == Role::Result
            && MaskOps::new(self.subtarget).like(opcode).is_some();
        let holds = |slot: Ty, ty: Type| match slot {
            _ if is_mask_logic => ty == Type::I1,
            Ty::Bit => ty == Type::I1,
            Ty::F32x2 => false,
            _ if is_dword(ty) => slot.bits() >= 32,
            _ => is_data(ty) && ty.lanes().is_none() && size(ty) <= slot.bits(),
        };
        let fits = |index: usize| {
            holds(opcode.source_type(index), self.ty(index))
                && match opcode.source_class(index) {
                    Class::Immediate => self.is_constant(index),
                    Class::Scc => self.is_uniform(index),
                    Class::Scalar if is_scalar && !is_mask_logic => self.is_uniform(index),
                    _ => true,
                }
        };
        holds(if role == Role::Second { Ty::Bit } else { opcode.result_type() }, ty)
            && (0..opcode.arity()).all(fits)
            && (role != Role::Clamped || opcode.takes_clamp(self.subtarget))
            && !opcode.has(Traits::WRITES_HIGH)
    }

    fn fits_pseudo(&self, pseudo: Pseudo) -> bool {
        let (ty, subtarget) = (self.node.ty(), self.subtarget);
        let has_scalars = || self.types().all(|ty| is_data(ty) && ty.lanes().is_none());
        let has_type = || ty != Type::F16 || subtarget.has(Feature::Alu16);
        match pseudo {
            Pseudo::Reuse if ty == Type::I1 => self.ty(0) == Type::I1,
            Pseudo::Reuse | Pseudo::Subregister | Pseudo::LocalPair | Pseudo::InBuffer => {
                self.types().all(is_data)
            }
            Pseudo::Sequence => {
                self.types().all(is_data)
                    && self.operand_types().all(|ty| size(ty).is_multiple_of(32))
            }
            Pseudo::BufferRecord => {
                size(self.ty(0)) == 128 && self.is_uniform(0) && self.is_uniform(1)
            }
            Pseudo::PermuteRows => isa::v_permlane16_b32::OPCODE.exists_on(subtarget),
            Pseudo::SwapRows => subtarget.has(Feature::RowSwaps),
            Pseudo::Discard => true,
            Pseudo::Export => size(self.ty(0)) == 128,
            Pseudo::SccFromMask => self.ty(0) == Type::I1 && self.is_uniform(0),
            Pseudo::ActiveMask => self.ty(0) == Type::I1 && ty.lanes().is_none(),
            _ if !has_scalars() => false,
            Pseudo::BaseAndOffset => self.node.op() != base_and_offset::OP || self.is_uniform(0),
            Pseudo::Clamp if ty.is_int() => {
                self.description.clamps_nan && subtarget.has(Feature::PackedMath)
            }
            Pseudo::Clamp => self.description.clamps_nan && has_type(),
            Pseudo::Part { .. } => {
                let field = |index| self.graph.node(self.operand(index)).bits().unwrap_or(0) as u64;
                subtarget.has(Feature::Sdwa) && Select::of_field(field(1), field(2)).is_some()
            }
            Pseudo::Scale => has_type() && self.is_output_modifier(),
            Pseudo::DppMove => subtarget.has(Feature::Dpp) && size(ty) <= 32,
            Pseudo::Dpp(opcode) => opcode.exists_on(subtarget) && opcode.has_dpp(subtarget),
            Pseudo::Packed(opcode, _) => opcode.exists_on(subtarget),
            Pseudo::LocalAperture | Pseudo::PrivateAperture => {
                subtarget.has(Feature::ApertureRegisters)
            }
            _ => true,
        }
    }

    /// Hardware scales by three factors only, and in some modes not at all.
    fn is_output_modifier(&self) -> bool {
        let (mode, width) = (self.description.float_mode, self.node.ty().scalar_bits());
        let factor = self.graph.bits(self.operand(1)).and_then(Bits::known);
        let is_factor = |number: f64| Bits::float(width, number).known() == factor;
        !mode.ieee && mode.flushes_outputs(width) && [0.5, 2.0, 4.0].into_iter().any(is_factor)
    }
}

/// Checks that each addressing mode and each selection of halves is an operand of an instruction that
/// has a field for it. Such an op emits no code of its own.
pub(super) fn check_uses(body: &Body, subtarget: &Subtarget) -> Result<(), Illegal> {
    let pseudo_of = |value: &Value| value.op().and_then(Pseudo::of);
    // By value: whether it may be such an op. Blocks are in reverse postorder, so only a phi can come first.
    let mut is_field = vec![false; body.values.len()];
    for &id in body.blocks.iter().flat_map(|block| &block.instructions) {
        let (user, own) = (&body[id], pseudo_of(&body[id]));
        is_field[id.index()] = own.is_some_and(|it| {
            !matches!(it, Pseudo::Reuse | Pseudo::Subregister | Pseudo::Sequence)
        });
        let is_plain = user.op().is_some_and(|op| op.effect() == Effect::Pure)
            && own != Some(Pseudo::BufferOffset)
            && !user.operands.iter().any(|operand| is_field[operand.index()]);
        if is_plain || matches!(own, Some(Pseudo::Negate | Pseudo::Absolute | Pseudo::Discard)) {
            continue;
        }
        let opcode = user.op().and_then(Opcode::of);
        for (index, &operand) in user.operands.iter().enumerate() {
            let mut source = &body[operand];
            while let Some(Pseudo::Negate | Pseudo::Absolute) = pseudo_of(source) {
                source = &body[source.operands[0]];
            }
            let is_address = || index == 0 && opcode.is_some_and(|it| it.format().is_memory());
            // The offset field of a load to LDS would move its place there too.
            let loads_to_lds = || is_address() && opcode.is_some_and(|it| it.has(Traits::READS_M0));
            let is_buffer = || opcode.is_some_and(|it| it.format() == Format::Buffer);
            let is_taken = match pseudo_of(source) {
                found if index == 0 && own == Some(Pseudo::BufferOffset) => {
                    found == Some(Pseudo::BufferRecord)
                }
                found if loads_to_lds() && is_buffer() => {
                    found == Some(Pseudo::BufferOffset)
                        && body[source.operands[2]].bits() == Some(0)
                }
                Some(Pseudo::Displaced) if loads_to_lds() => false,
                Some(Pseudo::Displaced) => is_address(),
                Some(Pseudo::BufferOffset) => is_address() && is_buffer(),
                Some(Pseudo::BufferRecord) => false,
                Some(Pseudo::BaseAndOffset | Pseudo::InBuffer) => {
                    is_address() || index == 0 && own == Some(Pseudo::Displaced)
                }
                Some(Pseudo::HalfSource | Pseudo::HighHalfSource) => {
                    opcode.is_some_and(|it| it.has(Traits::MIX))
                }
                Some(Pseudo::Part { is_signed }) => opcode.is_some_and(|it| {
                    it.reads_parts(index, subtarget) && !(is_signed && it.takes_neg(index))
                }),
                Some(Pseudo::Swizzle) => {
                    matches!(own, Some(Pseudo::Packed(..) | Pseudo::NegateHalves))
                }
                Some(Pseudo::NegateHalves) => {
                    matches!(own, Some(Pseudo::Packed(opcode, _)) if opcode.takes_neg(index))
                }
                _ => true,
            };
            if !is_taken {
                let [op, name] = [source, user].map(|it| it.op().map_or(it.opcode(), Op::name));
                let message = format!("a rule has selected `{op}` where `{name}` cannot take it");
                return Err(Illegal { message, position: user.position });
            }
        }
    }
    Ok(())
}
