//! Lowers inline assembly. It takes the call, packs each operand into the dwords of the registers that
//! its constraint asks for, and emits a site. The text is read only once those registers are known.

use eggfold_engine::codegen::{Leaf, leaves};
use eggfold_engine::ir::{Kind, Type, ValueId};
use eggfold_engine::op::Effect;
use eggfold_engine::text::InlineAssembly;

use super::constraints::{Argument, Choice, Constraints, Place, pieces};
use super::sites::OutputPart;
use super::{Lowering, Outcome};
use crate::target::abi;
use crate::target::mir::{Bank, Constraint, Content, Piece, Reg, Site};
use crate::target::subtarget::Feature;

/// The most registers of one operand.
const WIDEST: u64 = 32;
/// A callee must keep the accumulator registers from this one on.
const FIRST_KEPT_ACCUMULATOR: u32 = Reg::FIRST_ACCUMULATOR + 32;

type Refusal<T> = Result<T, String>;

/// How a value lies in registers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    /// A truth value in SGPRs.
    Mask,
    /// Its scalars side by side, in this many registers.
    Packed(u8),
}

fn is_scalar(constraint: Constraint) -> bool {
    match constraint {
        Constraint::Any(bank, _) => bank == Bank::Scalar,
        Constraint::Fixed(reg) => reg.is_scalar(),
        Constraint::Tied(_) => false,
    }
}

impl Lowering<'_> {
    pub(super) fn inline_assembly(
        &mut self,
        id: ValueId,
        assembly: &InlineAssembly,
    ) -> Outcome<ValueId> {
        self.assembly_site(id, assembly)
            .map_err(|what| self.refuse(format!("{what} in inline assembly"), id))
    }

    fn assembly_site(&mut self, id: ValueId, assembly: &InlineAssembly) -> Refusal<ValueId> {
        let constraints = Constraints::read(&assembly.constraints)?;
        let (value, ty) = (self.builder[id].clone(), self.original_types[id.index()]);
        let results = match self.module.types.fields(ty) {
            Some(fields) if constraints.outputs.len() > 1 => fields.to_vec(),
            _ => Vec::from_iter((ty != Type::VOID).then_some(ty)),
        };
        let given = if let Kind::Call(call) = &value.kind { call.arguments } else { 0 };
        if (results.len(), given) != (constraints.outputs.len(), constraints.inputs.len()) {
            return Err("a list of constraints that does not fit the operands".into());
        }
        let places =
            constraints.inputs.iter().filter_map(|it| it.place).chain(constraints.outputs.clone());
        let named =
            places.filter_map(|it| if let Place::Fixed(reg) = it { Some(reg) } else { None });
        let taken = named.chain(constraints.clobbers.clone()).filter(|it| it.is_accumulator());
        let mut accumulator = taken.map(Reg::end).max().unwrap_or(Reg::FIRST_ACCUMULATOR);

        let (mut outputs, mut parts, mut arguments) = (Vec::new(), Vec::new(), Vec::new());
        for (&place, &ty) in constraints.outputs.iter().zip(&results) {
            let (constraint, shape) = self.bind(place, ty, &mut accumulator)?;
            arguments.push(Argument::Registers(Piece::Output(outputs.len())));
            outputs.push((constraint, shape));
            let word = OutputPart { ty: Type::I32, is_divergent: !is_scalar(constraint) };
            match shape {
                Shape::Mask => parts.push(OutputPart { ty: Type::I1, is_divergent: true }),
                Shape::Packed(count) => parts.extend(std::iter::repeat_n(word, count.into())),
            }
        }
        let (mut inputs, mut words) = (Vec::new(), Vec::new());
        for (&Choice { place, takes_constant }, &operand) in
            constraints.inputs.iter().zip(&value.operands)
        {
            if takes_constant && let Some(number) = self.number(operand) {
                arguments.push(Argument::Constant(number));
                continue;
            }
            let ty = self.original_types[operand.index()];
            let (constraint, shape) = match place.ok_or("a variable where a constant must be")? {
                Place::Tied(output) => (Constraint::Tied(output), outputs[output].1),
                place => self.bind(place, ty, &mut accumulator)?,
            };
            arguments.push(Argument::Registers(Piece::Input(inputs.len())));
            inputs.push(constraint);
            words.extend(self.packed(operand, shape)?);
        }
        let outputs: Vec<Constraint> = outputs.iter().map(|it| it.0).collect();
        check_apart(&outputs)?;
        check_apart(&inputs)?;

        let mut clobbers = constraints.clobbers;
        // Text that names `vcc` without saying so would otherwise spoil some mask of ours.
        clobbers.extend(assembly.template.contains("vcc").then_some(Reg::VCC));
        clobbers.iter().try_for_each(|&reg| self.check_register(reg))?;
        let units = |reg: Reg| (0..reg.count.into()).map(move |offset| reg.unit(offset));
        let clobbers: Vec<Reg> = clobbers.into_iter().flat_map(units).collect();
        let content = Content::Assembly {
            pieces: pieces(&assembly.template, &arguments, self.sites.len())?,
            clobbers_early: constraints.has_early_output || !clobbers.is_empty(),
        };
        let writes = assembly.has_side_effects || constraints.clobbers_memory || outputs.is_empty();
        let site = Site { content, inputs, outputs, clobbers, position: value.position };
        let effect = if writes { Effect::Writes } else { Effect::Reads };
        let words = self.emit_site(site, effect, &words, &parts);

        let (mut rest, mut scalars) = (&words[..], Vec::new());
        for ty in results {
            let leaves = self.packed_leaves(ty)?;
            let own;
            (own, rest) = rest.split_at(self.size_in_words(&leaves) as usize);
            scalars.extend(leaves.iter().map(|leaf| self.unpacked(own, leaf)));
        }
        Ok(self.define_result(id, scalars))
    }

    fn number(&self, operand: ValueId) -> Option<i128> {
        let value = &self.builder[operand];
        let is_signed = value.ty.is_int() && value.ty != Type::I1;
        if is_signed { self.builder.signed(operand) } else { value.bits().map(|it| it as i128) }
    }

    /// The scalars of a type, if none straddles a dword that it does not start.
    fn packed_leaves(&self, ty: Type) -> Refusal<Vec<Leaf>> {
        let fits = |leaf: &Leaf| {
            let (low, width) = (leaf.bit_offset % 32, self.module.types.bits_of(leaf.ty));
            low == 0 || low + width <= 32
        };
        let all = leaves(&self.module.types, ty)
            .filter(|all| all.iter().all(fits) && (1..=WIDEST).contains(&self.size_in_words(all)));
        Ok(all.ok_or("an operand that fills no tuple of registers")?.into_vec())
    }

    fn size_in_words(&self, leaves: &[Leaf]) -> u64 {
        let end = |leaf: &Leaf| leaf.bit_offset.saturating_add(self.module.types.bits_of(leaf.ty));
        leaves.last().map_or(0, end).div_ceil(32)
    }

    /// The allocator has no accumulator registers, so those are handed out here, from `accumulator` on.
    fn bind(&self, place: Place, ty: Type, accumulator: &mut u32) -> Refusal<(Constraint, Shape)> {
        let wants_sgprs = matches!(place, Place::Fixed(reg) if reg.is_scalar())
            || place == Place::Any(Bank::Scalar);
        let (shape, count) = match self.size_in_words(&self.packed_leaves(ty)?) as u8 {
            _ if ty == Type::I1 && wants_sgprs => (Shape::Mask, self.subtarget.mask_registers()),
            count => (Shape::Packed(count), count),
        };
        let reg = match place {
            Place::Any(bank) => return Ok((Constraint::Any(bank, count), shape)),
            Place::Fixed(reg) if reg.count == count => reg,
            Place::Fixed(Reg::VCC) if count == 1 => Reg::VCC.unit(0),
            Place::Accumulators => {
                let reg = Reg::vgprs(accumulator.next_multiple_of(count.min(2).into()), count);
                *accumulator = reg.end();
                reg
            }
            _ => return Err("a named register of another size than its operand".into()),
        };
        self.check_register(reg).map(|()| (Constraint::Fixed(reg), shape))
    }

    fn check_register(&self, reg: Reg) -> Refusal<()> {
        let (is_callable, chip) = (self.description.kind == abi::Kind::Callable, self.subtarget);
        let exists = match reg.is_accumulator() {
            true if is_callable && reg.end() > FIRST_KEPT_ACCUMULATOR => {
                return Err("outside a kernel, an accumulator register beyond `a31`".into());
            }
            true => chip.has(Feature::Accumulators) && reg.end() <= 2 * Reg::FIRST_ACCUMULATOR,
            false => reg.is_vector() || reg.is_special() || reg.end() <= chip.sgpr_limit(),
        };
        if exists { Ok(()) } else { Err(format!("a register that {} lacks", chip.name())) }
    }

    /// The dwords of an input.
    fn packed(&mut self, operand: ValueId, shape: Shape) -> Refusal<Vec<ValueId>> {
        let ty = self.original_types[operand.index()];
        let leaves = self.packed_leaves(ty)?;
        let count = match shape {
            Shape::Mask if ty == Type::I1 => return Ok(vec![operand]),
            Shape::Packed(count) if self.size_in_words(&leaves) <= count.into() => count,
            _ => return Err("an input that does not fit the output to which it is tied".into()),
        };
        let mut fields = vec![Vec::new(); count.into()];
        for (leaf, scalar) in leaves.iter().zip(self.lanes_of(operand)) {
            let width = self.builder[scalar].ty.scalar_bits();
            let bits = self.builder.reinterpret(scalar, Type::int(width));
            for low in (0..width).step_by(32) {
                let start = leaf.bit_offset as u32 + low;
                let field = self.builder.field(bits, low, (width - low).min(32));
                let field = if width < 32 { self.builder.frozen(field) } else { field };
                fields[start as usize / 32].push((field, start % 32));
            }
        }
        let word = |fields: &Vec<(ValueId, u32)>| match fields[..] {
            [(whole, 0)] if self.builder[whole].ty == Type::I32 => whole,
            _ => self.builder.pack(Type::I32, fields),
        };
        Ok(fields.iter().map(word).collect())
    }

    /// One scalar of an output.
    fn unpacked(&mut self, words: &[ValueId], leaf: &Leaf) -> ValueId {
        let (ty, start) = (self.lowered(leaf.ty), leaf.bit_offset as u32);
        let own = &words[start as usize / 32..][..ty.scalar_bits().div_ceil(32) as usize];
        self.scalar_in(own, start % 32, ty)
    }
}

fn check_apart(constraints: &[Constraint]) -> Refusal<()> {
    let fixed = |it: &Constraint| if let Constraint::Fixed(reg) = *it { Some(reg) } else { None };
    let regs: Vec<Reg> = constraints.iter().filter_map(fixed).collect();
    match (0..regs.len()).any(|index| regs[..index].iter().any(|it| it.overlaps(regs[index]))) {
        true => Err("one register for two operands".into()),
        false => Ok(()),
    }
}
