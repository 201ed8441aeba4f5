//! Prepares the intrinsics of matrix instructions. It takes one whose operands are vectors of any
//! element, checks that the chip has it in that shape, and gives the same op on tuples of dwords.

use eggfold_engine::ir::{Type, ValueId};
use eggfold_engine::op::Op;
use eggfold_engine::ops::extractelement;

use super::{Lowering, Outcome};
use crate::target::isa::matrix::{Arrangement, Controls};
use crate::target::ops::{MatrixIntrinsic, high, low, tuple2, tuple4};

impl Lowering<'_> {
    /// Records the lanes of the result, and gives the op itself as one that is to be dropped.
    pub(super) fn matrix_product(
        &mut self,
        op: Op,
        intrinsic: MatrixIntrinsic,
        id: ValueId,
    ) -> Outcome<ValueId> {
        let (ty, mut operands) = (self.builder[id].ty, self.builder[id].operands.clone());
        let (arrangement, chip) = (Arrangement::of(self.subtarget), self.subtarget.name());
        let Some(matrix) =
            intrinsic.opcode.matrix().filter(|_| intrinsic.opcode.exists_on(self.subtarget))
        else {
            return Err(self.refuse(format!("`{op}` on {chip}"), id));
        };
        let sizes = matrix.registers(arrangement);
        let has_size = |ty: Type, count: u8| {
            [8, 16, 32, 64].contains(&ty.scalar_bits())
                && ty.scalar_bits() * ty.lanes().unwrap_or(1) == 32 * u32::from(count)
        };
        let types = intrinsic.sources.map(|index| self.builder[operands[index]].ty);
        if ty != types[2]
            || ty.scalar_bits() > 32
            || !(0..3).all(|it| has_size(types[it], sizes[it]))
        {
            let lanes = self.subtarget.wave_size();
            let what = format!("`{op}` with these types, on {chip} in waves of {lanes},");
            return Err(self.refuse(what, id));
        }
        let controls = intrinsic.controls().try_fold(Controls(0), |controls, (field, index)| {
            let value = u32::try_from(self.builder[operands[index]].bits()?).ok()?;
            Some(controls.with(field, value)).filter(|all| all.get(field) == value)
        });
        if !controls.is_some_and(|controls| matrix.takes(controls, arrangement)) {
            return Err(self.refuse(format!("`{op}` with these controls"), id));
        }
        for index in intrinsic.sources {
            let dwords = self.dwords_of(operands[index]);
            operands[index] = self.tuple_of(&dwords);
        }
        let sums = self.builder.op(op, Type::I32.with_lanes(Some(sizes[2].into())), &operands);
        self.builder[sums].set_noundef();
        let (mut lanes, width) = (Vec::new(), ty.scalar_bits());
        for register in 0..sizes[2].into() {
            let index = self.builder.word(register);
            let dword = self.builder.op(extractelement::OP, Type::I32, &[sums, index]);
            for low in (0..32).step_by(width as usize) {
                let bits = self.builder.field(dword, low, width);
                lanes.push(self.builder.reinterpret(bits, ty.element()));
            }
        }
        self.lanes.insert(id, lanes);
        Ok(id)
    }

    /// The dwords of a scalar or a vector that fills some.
    fn dwords_of(&mut self, value: ValueId) -> Vec<ValueId> {
        let width = self.builder[value].ty.scalar_bits();
        let mut lanes = self.lanes_of(value);
        lanes.iter_mut().for_each(|lane| *lane = self.builder.reinterpret(*lane, Type::int(width)));
        match width {
            32 => lanes,
            64 => {
                let halves = lanes.iter().flat_map(|&lane| [(low::OP, lane), (high::OP, lane)]);
                halves.map(|(half, lane)| self.builder.op(half, Type::I32, &[lane])).collect()
            }
            _ => {
                let dword = |narrow: &[ValueId]| {
                    let fields = narrow.iter().zip((0..).step_by(width as usize));
                    let fields: Vec<_> =
                        fields.map(|(&it, low)| (self.builder.frozen(it), low)).collect();
                    self.builder.pack(Type::I32, &fields)
                };
                lanes.chunks(32 / width as usize).map(dword).collect()
            }
        }
    }

    /// The tuple of a power of two of dwords. One of more than four is a tuple of tuples.
    fn tuple_of(&mut self, dwords: &[ValueId]) -> ValueId {
        let (op, count) = match dwords.len() {
            1 => return dwords[0],
            2 | 8 => (tuple2::OP, 2),
            _ => (tuple4::OP, 4),
        };
        let parts: Vec<_> =
            dwords.chunks(dwords.len() / count).map(|it| self.tuple_of(it)).collect();
        self.builder.op(op, Type::I32.with_lanes(Some(dwords.len() as u32)), &parts)
    }
}
