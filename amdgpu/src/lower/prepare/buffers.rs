//! Lowers buffer resources, which become 128-bit integers, and the accesses through them.
//!
//! An instruction reads its resource and its scalar offset from SGPRs. Where those differ between
//! lanes, the access goes into a waterfall.

use std::convert::Infallible;

use eggfold_engine::cfg::{Cfg, Loops};
use eggfold_engine::ir::{AtomicOp, Body, Type, ValueId};
use eggfold_engine::op::Flags;
use eggfold_engine::ops::and;
use eggfold_engine::transform::{Builder, expand_each};

use super::atomics::{float_operation, native};
use super::waterfall::waterfall;
use super::{Lowering, Source};
use crate::lower::flow::Plan;
use crate::target::mir::Policy;
use crate::target::ops::named::{BufferAccess, BufferCall};
use crate::target::ops::*;
use crate::target::subtarget::Feature;

const WORDS: Type = Type::I32.with_lanes(Some(4));

impl Lowering<'_> {
    pub(super) fn make_resource(&mut self, id: ValueId) -> Option<ValueId> {
        let [base, stride, records, flags] = self.builder[id].operands[..] else { return None };
        if self.builder[id].ty != Type::I128 || self.builder[base].ty != Type::I64 {
            return None;
        }
        let [first, top] = [low::OP, high::OP].map(|op| self.builder.op(op, Type::I32, &[base]));
        let top = self.builder.binary_with(and::OP, Flags::NONE, top, 0xffff);
        let second = self.builder.pack(Type::I32, &[(top, 0), (stride, 16)]);
        let words = [first, second, self.builder.resize(records, Type::I32), flags];
        let halves = [&words[..2], &words[2..]].map(|it| self.builder.op(join::OP, Type::I64, it));
        let whole = self.builder.op(join128::OP, Type::I128, &halves);
        self.lanes.insert(whole, words.into());
        Some(whole)
    }

    /// The cache bits that an intrinsic's last operand asks for.
    pub(super) fn cache_policy(&self, operand: ValueId) -> Option<Policy> {
        let (bits, has) = (self.builder[operand].bits()? as u32, |it| self.subtarget.has(it));
        let own =
            Policy(bits as u8 & 7) | if bits >> 31 == 1 { Policy::VOLATILE } else { Policy(0) };
        Some(match () {
            _ if has(Feature::ScopeField) => own.with_scope(bits as u8 >> 3 & 3),
            _ if has(Feature::ScopeBits) && bits & 16 != 0 => own | Policy::SC1,
            _ => own,
        })
    }

    pub(super) fn buffer_address(
        &mut self,
        call: BufferCall,
        operands: &[ValueId],
    ) -> Option<ValueId> {
        let resource = self.substitution.resolve(operands[call.resource()]);
        let words = match self.lanes.get(&resource) {
            Some(words) if self.builder[resource].ty == Type::I128 => words.clone(),
            _ => self.words_of(operands[call.resource()]).filter(|words| words.len() == 4)?,
        };
        let (offset, scalar_offset) = (operands[call.offset()], operands[call.offset() + 1]);
        let index = call.index().map(|at| operands[at]);
        if [offset, scalar_offset].iter().chain(&index).any(|&it| self.builder[it].ty != Type::I32)
        {
            return None;
        }
        self.has_buffers = true;
        let resource = self.builder.op(tuple4::OP, WORDS, &words);
        let record = match index {
            Some(index) => {
                self.builder.op(indexed_record::OP, Type::I32, &[resource, scalar_offset, index])
            }
            None => self.builder.op(raw_record::OP, Type::I32, &[resource, scalar_offset]),
        };
        Some(self.builder.op(buffer_address::OP, Type::I64, &[record, offset]))
    }

    pub(super) fn buffer_access(
        &mut self,
        call: BufferCall,
        id: ValueId,
        operands: &[ValueId],
    ) -> Option<ValueId> {
        let (ty, bits) = (self.builder[id].ty, self.cache_policy(operands[operands.len() - 1])?);
        let (address, policy) =
            (self.buffer_address(call, operands)?, self.builder.word(bits.0.into()));
        let result = match call.access {
            BufferAccess::Load => {
                let size = self.size_of(id);
                let loaded = self.builder.op(load_buffer::OP, carrier(size)?, &[address, policy]);
                if bits.has(Policy::VOLATILE) {
                    self.builder.op(keep::OP, Type::VOID, &[loaded]);
                }
                loaded
            }
            BufferAccess::Store => {
                let data = self.carried(operands[0]).filter(|_| ty == Type::VOID)?;
                self.builder.op(store_buffer::OP, Type::VOID, &[address, data, policy]);
                return Some(id);
            }
            BufferAccess::Update(operation) => {
                let operation = match operation {
                    AtomicOp::FAdd if ty == Type::F32 => atomic::FADD_FLUSHED,
                    AtomicOp::FMin if ty == Type::F32 => atomic::FMIN,
                    AtomicOp::FMax if ty == Type::F32 => atomic::FMAX,
                    AtomicOp::FAdd => float_operation(ty)?,
                    _ => native(operation)?,
                };
                let (operation, data) =
                    (self.builder.word(operation), self.whole(operands[0], ty)?);
                let word = self.builder[data].ty;
                self.builder.op(atomic_buffer::OP, word, &[operation, address, data, policy])
            }
            BufferAccess::Exchange => {
                let (new, expected) = (self.whole(operands[0], ty)?, self.whole(operands[1], ty)?);
                let word = self.builder[new].ty;
                self.builder.op(compare_swap_buffer::OP, word, &[address, expected, new, policy])
            }
        };
        self.builder[result].set_noundef();
        self.spread(id, result)
    }

    /// The operand of an atomic, which has the type of its result, as an `i32` or an `i64`.
    fn whole(&mut self, data: ValueId, ty: Type) -> Option<ValueId> {
        match self.words_of(data).filter(|_| self.builder[data].ty == ty)?[..] {
            _ if self.size_of(data) < 32 => None,
            [word] => Some(word),
            [low, high] => Some(self.builder.op(join::OP, Type::I64, &[low, high])),
            _ => None,
        }
    }
}

/// The type in which one access moves so many bits.
pub(super) fn carrier(bits: u32) -> Option<Type> {
    match bits {
        8 | 16 | 32 => Some(Type::int(bits)),
        64 | 96 | 128 => Some(Type::I32.with_lanes(Some(bits / 32))),
        _ => None,
    }
}

/// Puts the accesses that need one into waterfalls, and says whether there were any. The body's
/// loops must be in normal form, and may not be afterwards.
pub(super) fn add_waterfalls(body: &mut Body, params: &[Source]) -> bool {
    let cfg = Cfg::new(body);
    let plan = Plan::new(body, &cfg, &Loops::new(body, &cfg), |number| {
        params.get(number).map(|it| it.is_divergent())
    });
    let is_record = |op| op == raw_record::OP || op == indexed_record::OP;
    let diverges = |body: &Body, record: ValueId| {
        body[record].op().is_some_and(is_record)
            && body[record].operands[..2].iter().any(|&it| plan.is_divergent(it))
    };
    if !(0..body.values.len()).any(|index| diverges(body, ValueId::new(index))) {
        return false;
    }
    let Ok(()) = expand_each::<Infallible>(body, |builder, id| {
        let needs_loop = |&address: &ValueId| {
            builder[address]
                .op()
                .is_some_and(|op| op == buffer_address::OP || op == buffer_displaced::OP)
                && diverges(builder, builder[address].operands[0])
        };
        Ok(builder[id]
            .operands
            .iter()
            .position(needs_loop)
            .map(|at| access_in_waterfall(builder, id, at)))
    });
    true
}

/// Emits the loop for an access whose address is this operand, and gives its result.
fn access_in_waterfall(builder: &mut Builder, id: ValueId, position: usize) -> ValueId {
    let mut access = builder[id].clone();
    let mut address = builder[access.operands[position]].clone();
    let mut record = builder[address.operands[0]].clone();
    let mut words = builder[record.operands[0]].operands.clone();
    words.push(record.operands[1]);
    waterfall(builder, &words, |builder, scalars| {
        record.operands[0] = builder.op(tuple4::OP, WORDS, &scalars[..4]);
        record.operands[1] = scalars[4];
        address.operands[0] = builder.push(record);
        access.operands[position] = builder.push(address);
        builder.push(access)
    })
}
