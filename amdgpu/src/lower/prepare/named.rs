//! Lowers the [intrinsics that are known by name](Named), and the permutations of values that are
//! not one dword. It takes a call or an op, packs its vectors into dwords, and emits the ops on those.

use eggfold_engine::ir::{Type, ValueId};
use eggfold_engine::op::{Flags, Op};
use eggfold_engine::ops::{extractelement, lshr};

use super::Lowering;
use super::buffers::carrier;
use crate::target::isa::memory_fence;
use crate::target::mir::{Fence, Tracking};
use crate::target::ops::named::{Fp8Call, Fp8Conversion, Named, bits_of_exec};
use crate::target::ops::*;
use crate::target::subtarget::Feature;

impl Lowering<'_> {
    /// Gives what replaces the call, or nothing if its operands do not fit.
    pub(super) fn named(&mut self, named: Named, id: ValueId) -> Option<ValueId> {
        let operands = self.builder[id].operands.clone();
        let result = match named {
            Named::Buffer(call) => return self.buffer_access(call, id, &operands),
            Named::Dot(op, form) => {
                let flag = |at: usize| Some(self.builder[operands[at]].bits()? as u32 & 1);
                let (form, sources) = match form {
                    Some(form) => (form | flag(3)? << 2, [0, 1, 2]),
                    None => (flag(0)? | flag(2)? << 1 | flag(5)? << 2, [1, 3, 4]),
                };
                let [a, b, c] = sources.map(|at| self.single_word(operands[at]));
                let operands = [a?, b?, c?, self.builder.word(form)];
                self.builder.op(op, Type::I32, &operands)
            }
            Named::Fp8(call) => self.convert_fp8(call, &operands)?,
            Named::SwapRows(lanes) => {
                let is_plain = operands[2..].iter().all(|&it| self.builder[it].bits() == Some(0));
                let fields = self.module.types.fields(self.builder[id].ty);
                if !is_plain || fields != Some(&[Type::I32; 2]) {
                    return None;
                }
                let operands = [
                    self.single_word(operands[0])?,
                    self.single_word(operands[1])?,
                    self.builder.word(lanes),
                ];
                let pair = self.builder.op(swap_rows::OP, Type::I64, &operands);
                let halves = [low::OP, high::OP].map(|op| self.builder.op(op, Type::I32, &[pair]));
                self.lanes.insert(id, halves.into());
                return Some(id);
            }
            Named::ReadRegister => {
                let (low, width) = bits_of_exec(self.builder[operands[0]].constant()?)?;
                let all = self.builder.bits(Type::I1, 1);
                let mask =
                    self.builder.op(ballot::OP, Type::int(self.subtarget.wave_size()), &[all]);
                let mask = self.builder.resize(mask, Type::I64);
                self.builder.field(mask, low, width)
            }
            Named::Transposed(bytes) => self.transposed_load(bytes, operands[0])?,
            _ if self.builder[id].ty != Type::VOID => return None,
            Named::Copy(call) => return self.copy_to_lds(call, &operands).map(|()| id),
            Named::Mark => {
                self.track_copies(Tracking::Mark);
                return Some(id);
            }
            Named::AwaitMark => {
                self.track_copies(Tracking::Await(self.builder[operands[0]].bits()? as u16));
                return Some(id);
            }
            Named::Wait => {
                let bits = self.builder.word((Fence::LOCAL | Fence::DEVICE).0.into());
                self.builder.op(memory_fence::OP, Type::VOID, &[bits]);
                return Some(id);
            }
            Named::Hint => return Some(id),
        };
        self.spread(id, result)
    }

    fn convert_fp8(&mut self, call: Fp8Call, operands: &[ValueId]) -> Option<ValueId> {
        let format = Fp8::new(call.has_wide_exponent, self.subtarget.has(Feature::UnsignedZeroFp8));
        let part = self.builder[operands[operands.len() - 1]].bits()? as u32 & 3;
        let (op, word, floats): (Op, usize, &[ValueId]) = match call.conversion {
            Fp8Conversion::Pack => (pack_fp8::OP, 2, &operands[..2]),
            Fp8Conversion::PackScaled => (pack_scaled_fp8::OP, 0, &operands[1..4]),
            Fp8Conversion::Widen => (fp8_to_float::OP, 0, &[]),
            Fp8Conversion::Unpack => (unpack_fp8::OP, 0, &[]),
            Fp8Conversion::UnpackScaled => (unpack_scaled_fp8::OP, 0, &operands[1..2]),
        };
        if floats.iter().any(|&it| self.builder[it].ty != Type::F32) {
            return None;
        }
        let (word, mut sources) = (self.single_word(operands[word])?, floats.to_vec());
        sources.push(self.builder.word(format as u32));
        Some(match call.conversion {
            Fp8Conversion::Pack | Fp8Conversion::PackScaled => {
                let mut halves = [0, 16].map(|low| self.builder.field(word, low, 16));
                halves[part as usize & 1] = self.builder.op(op, Type::I16, &sources);
                self.builder.op(pack::OP, Type::I32, &halves)
            }
            Fp8Conversion::Widen => {
                sources.insert(
                    0,
                    self.builder.binary_with(lshr::OP, Flags::NONE, word, (8 * part).into()),
                );
                self.builder.op(op, Type::F32, &sources)
            }
            Fp8Conversion::Unpack | Fp8Conversion::UnpackScaled => {
                sources.insert(0, self.builder.field(word, 16 * (part & 1), 16));
                self.builder.op(op, Type::I64, &sources)
            }
        })
    }

    /// Lowers a `permlane` dword by dword.
    pub(super) fn permute(&mut self, op: Op, id: ValueId) -> Option<ValueId> {
        let operands = self.builder[id].operands.clone();
        let first = self.words_of(operands[0])?;
        let moved: Vec<ValueId> = match operands[..] {
            [_, source, low, high, fetches, bound] => {
                let fields = self.builder[fetches].bits()? | self.builder[bound].bits()? << 1;
                let fields =
                    self.builder.word(fields as u32 | u32::from(op == permlanex16::OP) << 2);
                let selectors = self.builder.op(join::OP, Type::I64, &[low, high]);
                let pairs = first.into_iter().zip(self.words_of(source)?);
                pairs
                    .map(|(old, source)| {
                        self.builder.op(
                            permute_rows::OP,
                            Type::I32,
                            &[old, source, selectors, fields],
                        )
                    })
                    .collect()
            }
            _ => first.into_iter().map(|word| self.builder.op(op, Type::I32, &[word])).collect(),
        };
        self.spread_words(id, &moved)
    }

    /// The bits of a value, if it is made of numbers or pointers that a register can hold.
    pub(super) fn size_of(&self, value: ValueId) -> u32 {
        let lanes = self.original_types.get(value.index()).and_then(|ty| ty.lanes());
        self.builder[value].ty.scalar_bits() * lanes.unwrap_or(1)
    }

    /// The bits of a scalar or a vector as dwords. Those above a narrow one are zeros.
    pub(super) fn words_of(&mut self, value: ValueId) -> Option<Vec<ValueId>> {
        let lanes = self.lanes_of(value);
        let width = self.builder[lanes[0]].ty.scalar_bits();
        if width == 0
            || !(width.is_multiple_of(32)
                || lanes.len() == 1 && width < 32
                || 32u32.is_multiple_of(width))
        {
            return None;
        }
        let lanes: Vec<ValueId> =
            lanes.into_iter().map(|it| self.builder.reinterpret(it, Type::int(width))).collect();
        let mut words = Vec::new();
        for part in lanes.chunks((32 / width).max(1) as usize) {
            if let (&[whole], 32..) = (part, width) {
                words.extend((0..width).step_by(32).map(|low| self.builder.field(whole, low, 32)));
                continue;
            }
            let fields: Vec<_> = (0..)
                .zip(part)
                .map(|(lane, &it)| (self.builder.frozen(it), lane * width))
                .collect();
            words.push(self.builder.pack(Type::I32, &fields));
        }
        Some(words)
    }

    fn single_word(&mut self, value: ValueId) -> Option<ValueId> {
        self.words_of(value).filter(|_| self.size_of(value) == 32).map(|words| words[0])
    }

    /// A value in the type in which one access moves it.
    pub(super) fn carried(&mut self, value: ValueId) -> Option<ValueId> {
        let (ty, lanes) = (carrier(self.size_of(value))?, self.lanes_of(value));
        if let ([scalar], None) = (&lanes[..], ty.lanes()) {
            return Some(self.builder.reinterpret(*scalar, ty));
        }
        let words = self.words_of(value)?;
        Some(match words.len() {
            1 => self.builder.resize(words[0], ty),
            count => self.builder.op([tuple2::OP, tuple3::OP, tuple4::OP][count - 2], ty, &words),
        })
    }

    /// Makes a scalar or a tuple of dwords the result of an instruction of the same size. Gives
    /// what replaces that, which for a vector is itself.
    pub(super) fn spread(&mut self, id: ValueId, result: ValueId) -> Option<ValueId> {
        let (ty, size) = (self.builder[result].ty, self.size_of(id));
        if size != ty.scalar_bits() * ty.lanes().unwrap_or(1) {
            return None;
        }
        let words: Vec<ValueId> = match ty.lanes() {
            None if size == self.builder[id].ty.scalar_bits()
                && self.builder[id].ty.lanes().is_none() =>
            {
                let ty = self.builder[id].ty;
                return Some(self.builder.reinterpret(result, ty));
            }
            None => self.words_of(result)?,
            Some(count) => (0..count)
                .map(|lane| {
                    let lane = self.builder.word(lane);
                    self.builder.op(extractelement::OP, Type::I32, &[result, lane])
                })
                .collect(),
        };
        self.spread_words(id, &words)
    }

    fn spread_words(&mut self, id: ValueId, words: &[ValueId]) -> Option<ValueId> {
        let (ty, size) = (self.builder[id].ty.element(), self.size_of(id));
        let width = ty.scalar_bits();
        let lane = |low: u32| {
            let (first, builder) = (low as usize / 32, &mut self.builder);
            let bits = match width {
                ..=32 if low % 32 + width <= 32 => builder.field(words[first], low % 32, width),
                64 => builder.op(join::OP, Type::I64, &words[first..first + 2]),
                128 => {
                    let halves = [first, first + 2]
                        .map(|at| builder.op(join::OP, Type::I64, &words[at..at + 2]));
                    builder.op(join128::OP, Type::I128, &halves)
                }
                _ => return None,
            };
            Some(builder.reinterpret(bits, ty))
        };
        let lanes: Vec<ValueId> =
            (0..size).step_by(width as usize).map(lane).collect::<Option<_>>()?;
        if self.original_types[id.index()].lanes().is_none() {
            return Some(lanes[0]);
        }
        self.lanes.insert(id, lanes);
        Some(id)
    }
}
