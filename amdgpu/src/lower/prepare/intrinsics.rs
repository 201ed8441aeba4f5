//! Lowers the calls of intrinsics that are no ops. It takes one call, and emits ops for it if it is
//! among those listed here, such as traps and exports. Any other intrinsic is refused by name.

use eggfold_engine::ir::{Kind, Type, ValueId};
use eggfold_engine::op::{Flags, Op};
use eggfold_engine::ops::{add, extractelement, insertelement};

use super::{Lowering, Outcome};
use crate::target::abi::convention::LDS_KERNEL_ID;
use crate::target::isa::{self, v_cvt_pkrtz_f16_f32};
use crate::target::mir::{Dpp, Export, Policy};
use crate::target::ops::named::Named;
use crate::target::ops::{dpp_move, export_words, load_scalar_buffer, mov_dpp, tuple4, update_dpp};
use crate::target::subtarget::Feature;

#[derive(Clone, Copy)]
enum Intrinsic {
    Trap,
    DebugTrap,
    LdsKernelId,
    Export,
    CompressedExport,
    ScalarBufferLoad,
    PackTowardZero,
    /// One instruction on the same operands.
    Instruction(Op),
    Named(Named),
}

/// The intrinsics that are lowered here. Each has its whole name or the start of it, and its number
/// of arguments.
const INTRINSICS: [(&str, usize, Intrinsic); 14] = [
    ("llvm.trap", 0, Intrinsic::Trap),
    ("llvm.ubsantrap", 1, Intrinsic::Trap),
    ("llvm.debugtrap", 0, Intrinsic::DebugTrap),
    (LDS_KERNEL_ID, 0, Intrinsic::LdsKernelId),
    ("llvm.amdgcn.exp.f32", 8, Intrinsic::Export),
    ("llvm.amdgcn.exp.i32", 8, Intrinsic::Export),
    ("llvm.amdgcn.exp.compr.", 6, Intrinsic::CompressedExport),
    ("llvm.amdgcn.s.buffer.load.", 3, Intrinsic::ScalarBufferLoad),
    ("llvm.amdgcn.cvt.pkrtz", 2, Intrinsic::PackTowardZero),
    ("llvm.amdgcn.cubeid", 3, Intrinsic::Instruction(isa::v_cubeid_f32::OP)),
    ("llvm.amdgcn.div.fixup.f32", 3, Intrinsic::Instruction(isa::v_div_fixup_f32::OP)),
    ("llvm.amdgcn.div.fixup.f64", 3, Intrinsic::Instruction(isa::v_div_fixup_f64::OP)),
    ("llvm.amdgcn.div.fmas.f32", 4, Intrinsic::Instruction(isa::v_div_fmas_f32::OP)),
    ("llvm.amdgcn.div.fmas.f64", 4, Intrinsic::Instruction(isa::v_div_fmas_f64::OP)),
];

/// Whether the intrinsic of this full name is lowered here.
pub(crate) fn is_lowered_by_name(name: &str) -> bool {
    INTRINSICS.iter().any(|row| name.starts_with(row.0)) || Named::of(name).is_some()
}

impl Lowering<'_> {
    fn intrinsic(&self, id: ValueId) -> Option<Intrinsic> {
        let (value, name) = (&self.builder[id], self.module.callee_name(&self.builder[id])?);
        if let Some(named) = Named::of(name).filter(|it| it.takes(value.operands.len())) {
            return Some(Intrinsic::Named(named));
        }
        let row = INTRINSICS
            .iter()
            .find(|row| name.starts_with(row.0) && value.operands.len() == row.1)?;
        Some(row.2)
    }

    /// The name of the intrinsic that an instruction calls.
    fn intrinsic_name(&self, id: ValueId) -> Option<&str> {
        self.module.callee_name(&self.builder[id]).filter(|name| name.starts_with("llvm."))
    }

    /// Whether it is a call of a function or of inline assembly.
    pub(super) fn is_site(&self, id: ValueId) -> bool {
        matches!(self.builder[id].kind, Kind::Call(_)) && self.intrinsic_name(id).is_none()
    }

    /// Whether it is an intrinsic that may take metadata or give a struct.
    pub(super) fn is_named(&self, id: ValueId) -> bool {
        matches!(self.intrinsic(id), Some(Intrinsic::Named(_)))
    }

    pub(super) fn check_intrinsic(&self, id: ValueId) -> Outcome {
        match self.intrinsic_name(id).filter(|_| self.intrinsic(id).is_none()) {
            Some(name) => Err(self.refuse(format!("the intrinsic `{name}`"), id)),
            None => Ok(()),
        }
    }

    /// Lowers a call, and gives the value that replaces it. It gives the call itself if there is no
    /// result, or if the result is a vector, whose lanes are recorded in `lanes`.
    pub(super) fn call_intrinsic(&mut self, id: ValueId) -> Outcome<ValueId> {
        let operands = self.builder[id].operands.clone();
        let result = match self.intrinsic(id) {
            Some(Intrinsic::Trap) => return self.trap(id).map(|()| id),
            Some(Intrinsic::Named(named)) => self.named(named, id),
            Some(Intrinsic::LdsKernelId) => {
                self.lds_kernel_id().filter(|_| self.builder[id].ty == Type::I32)
            }
            Some(Intrinsic::DebugTrap) => {
                self.debug_trap();
                Some(id)
            }
            Some(Intrinsic::Export) if !self.subtarget.has(Feature::Exports) => {
                return Err(self.refuse(format!("an export on {}", self.subtarget.name()), id));
            }
            Some(Intrinsic::CompressedExport) if !self.subtarget.has(Feature::CompressedExport) => {
                return Err(
                    self.refuse(format!("a compressed export on {}", self.subtarget.name()), id)
                );
            }
            Some(Intrinsic::Export | Intrinsic::CompressedExport) => {
                self.export(&operands).map(|()| id)
            }
            Some(Intrinsic::ScalarBufferLoad) => self.scalar_buffer_load(id, &operands),
            Some(Intrinsic::PackTowardZero) => self.pack_toward_zero(id, &operands),
            Some(Intrinsic::Instruction(op)) => {
                let types: Vec<Type> = operands.iter().map(|&it| self.builder[it].ty).collect();
                let ty = self.builder[id].ty;
                (ty.lanes().is_none() && op.accepts(&types, ty))
                    .then(|| self.builder.op(op, ty, &operands))
            }
            None => None,
        };
        let name = self.module.callee_name(&self.builder[id]).unwrap_or_default();
        result.ok_or_else(|| self.refuse(format!("`{name}` with these operands"), id))
    }

    /// The scalars that went into a value, the first lane first.
    pub(super) fn lanes_of(&self, mut value: ValueId) -> Vec<ValueId> {
        let mut lanes = Vec::new();
        while self.builder[value].op() == Some(insertelement::OP) {
            lanes.push(self.builder[value].operands[1]);
            value = self.builder[value].operands[0];
        }
        lanes.reverse();
        if lanes.is_empty() { vec![value] } else { lanes }
    }

    /// A 32-bit scalar, or a pair of 16-bit lanes, as an `i32`.
    fn word_of(&mut self, value: ValueId) -> Option<ValueId> {
        let lanes = self.lanes_of(value);
        match (&lanes[..], self.builder[lanes[0]].ty.scalar_bits()) {
            (&[whole], 32) => Some(self.builder.reinterpret(whole, Type::I32)),
            (&[first, second], 16) => {
                let halves = [(first, 0), (second, 16)].map(|(half, low)| {
                    let half = self.builder.reinterpret(half, Type::I16);
                    (self.builder.frozen(half), low)
                });
                Some(self.builder.pack(Type::I32, &halves))
            }
            _ => None,
        }
    }

    fn constants<const N: usize>(&self, operands: [ValueId; N]) -> Option<[u128; N]> {
        let bits = operands.map(|operand| self.builder[operand].bits());
        bits.iter().all(Option::is_some).then(|| bits.map(Option::unwrap_or_default))
    }

    fn export(&mut self, operands: &[ValueId]) -> Option<()> {
        let [target, enabled, data @ .., done, valid_mask] = operands else { return None };
        let [target, enabled, done, valid_mask] =
            self.constants([*target, *enabled, *done, *valid_mask])?;
        let (done, valid_mask, compressed) = (done & 1 == 1, valid_mask & 1 == 1, data.len() == 2);
        let export = Export { target: target as u8, done, valid_mask, compressed };
        let fields = self.builder.word(export.bits(enabled as u8));
        let words: Vec<ValueId> =
            data.iter().map(|&value| self.word_of(value)).collect::<Option<_>>()?;
        let words = [0, 1, 2, 3].map(|lane| words[lane * data.len() / 4]);
        let words = self.builder.op(tuple4::OP, Type::I32.with_lanes(Some(4)), &words);
        self.builder.op(export_words::OP, Type::VOID, &[words, fields]);
        Some(())
    }

    fn scalar_buffer_load(&mut self, id: ValueId, operands: &[ValueId]) -> Option<ValueId> {
        let (ty, quad) = (self.builder[id].ty, Type::I32.with_lanes(Some(4)));
        let count = ty.lanes().unwrap_or(1);
        let types = [self.builder[operands[0]].ty, self.builder[operands[1]].ty];
        if types != [quad, Type::I32] || ty.scalar_bits() != 32 || count > 16 {
            return None;
        }
        let cache_bits = Policy::GLC | Policy::SLC | Policy::DLC;
        let policy = self.builder[operands[2]].bits()? as u32 & u32::from(cache_bits.0);
        let (words, policy) = (self.lanes_of(operands[0]), self.builder.word(policy));
        let resource = self.builder.op(tuple4::OP, quad, &words);
        // An offset that differs between lanes needs vector loads, which bring four dwords at most.
        let most = if self.builder[operands[1]].bits().is_some() { count } else { 4 };
        let mut lanes = Vec::new();
        for first in (0..count).step_by(most as usize) {
            let offset =
                self.builder.binary_with(add::OP, Flags::NONE, operands[1], (4 * first).into());
            let count = most.min(count - first);
            let width = Some(count.next_power_of_two()).filter(|&width| width > 1);
            let (op, loaded_type) = (load_scalar_buffer::OP, Type::I32.with_lanes(width));
            let loaded = self.builder.op(op, loaded_type, &[resource, offset, policy]);
            lanes.extend((0..count).map(|lane| {
                let index = self.builder.word(lane);
                let word = width.map_or(loaded, |_| {
                    self.builder.op(extractelement::OP, Type::I32, &[loaded, index])
                });
                self.builder.reinterpret(word, ty.element())
            }));
        }
        let result = if ty.lanes().is_some() { id } else { lanes[0] };
        self.lanes.insert(id, lanes);
        Some(result)
    }

    fn pack_toward_zero(&mut self, id: ValueId, operands: &[ValueId]) -> Option<ValueId> {
        let takes_floats = operands.iter().all(|&operand| self.builder[operand].ty == Type::F32);
        if !takes_floats || self.builder[id].ty != Type::F16.with_lanes(Some(2)) {
            return None;
        }
        let word = self.builder.op(v_cvt_pkrtz_f16_f32::OP, Type::I32, operands);
        let halves = [0, 16].map(|low| {
            let bits = self.builder.field(word, low, 16);
            self.builder.reinterpret(bits, Type::F16)
        });
        self.lanes.insert(id, halves.into());
        Some(id)
    }

    /// Rewrites an op that has more than four operands as one with fewer, by packing its constants
    /// or its lanes together.
    pub(super) fn pack_operands(&mut self, op: Op, id: ValueId) -> Outcome<ValueId> {
        let (ty, mut operands) = (self.builder[id].ty, self.builder[id].operands.clone());
        if op == mov_dpp::OP {
            operands.insert(0, self.builder.undef(ty));
        }
        let is_dpp = op == mov_dpp::OP || op == update_dpp::OP;
        let fields = match operands[..] {
            [_, _, control, rows, banks, bound] if is_dpp && ty.scalar_bits() <= 64 => self
                .constants([control, rows, banks, bound])
                .map(|it| Dpp::from_operands(it).bits()),
            _ => None,
        };
        let fields =
            fields.ok_or_else(|| self.refuse(format!("`{op}` with these operands"), id))?;
        if !self.subtarget.has(Feature::Dpp) {
            return Err(self.refuse(format!("DPP on {}", self.subtarget.name()), id));
        }
        let fields = self.builder.word(fields);
        Ok(self.builder.op(dpp_move::OP, ty, &[operands[0], operands[1], fields]))
    }
}
