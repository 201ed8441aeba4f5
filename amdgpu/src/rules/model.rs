//! Tells the prover what the ops that touch memory, other lanes or register tuples mean. It takes
//! such an op and its symbolic operands, and gives a term that is equal for any two ops that do the
//! same thing.
//!
//! An instruction's side comes from its row in the table, which the simulator runs too.

use eggfold_engine::ir::Type;
use eggfold_engine::op::{Op, Scalar};
use eggfold_engine::semantics::FloatMode;

use crate::rules::prelude::*;
use crate::rules::select::matrix::placed;
use crate::target::isa::{Behaviour, Format, Opcode, Part, Role, Traits};
use crate::target::mir::Fence;
use crate::target::ops::atomic;
use crate::target::ops::pseudo::Pseudo;

#[derive(Clone, Copy)]
enum Space {
    /// Global memory has the same addresses among the flat ones.
    Flat,
    Local,
    Private,
    /// What resources describe.
    Buffer,
}

const LOADS: [(Op, Space); 7] = [
    (load_buffer::OP, Space::Buffer),
    (load_global::OP, Space::Flat),
    (load_flat::OP, Space::Flat),
    (load_scalar::OP, Space::Flat),
    (load_uniform::OP, Space::Flat),
    (load_local::OP, Space::Local),
    (load_private::OP, Space::Private),
];
const STORES: [(Op, Space); 5] = [
    (store_buffer::OP, Space::Buffer),
    (store_global::OP, Space::Flat),
    (store_flat::OP, Space::Flat),
    (store_local::OP, Space::Local),
    (store_private::OP, Space::Private),
];
const ATOMICS: [(Op, Space); 7] = [
    (atomic_buffer::OP, Space::Buffer),
    (atomic_global::OP, Space::Flat),
    (atomic_flat::OP, Space::Flat),
    (atomic_local::OP, Space::Local),
    (update_global::OP, Space::Flat),
    (update_flat::OP, Space::Flat),
    (update_local::OP, Space::Local),
];
const SWAPS: [(Op, Space); 4] = [
    (compare_swap_buffer::OP, Space::Buffer),
    (compare_swap_global::OP, Space::Flat),
    (compare_swap_flat::OP, Space::Flat),
    (compare_swap_local::OP, Space::Local),
];

/// Ops that are defined as one function of the same operands, and whether that has a side effect.
const SYNONYMS: &[(&[Op], bool)] = &[
    (&[load_local_pair::OP, ds_read2::OP], false),
    (&[store_local_pair::OP, ds_write2::OP], true),
    (&[barrier::OP, s_barrier::OP], true),
    (&[s_barrier_signal::OP], true),
    (&[s_barrier_wait::OP], true),
    (&[export_words::OP, exp_words::OP], true),
    (&[symbol_address::OP, pc_relative::OP], false),
    (&[local_aperture::OP, shared_base::OP], false),
    (&[private_aperture::OP, private_base::OP], false),
    (&[ballot::OP, active_mask::OP], false),
    (&[mbcnt_lo::OP, v_mbcnt_lo_u32_b32::OP], false),
    (&[mbcnt_hi::OP, v_mbcnt_hi_u32_b32::OP], false),
    (&[ds_bpermute::OP, ds_bpermute_b32::OP], false),
    (&[ds_permute::OP, ds_permute_b32::OP], false),
    (&[tuple2::OP, sequence2::OP], false),
    (&[tuple3::OP, sequence3::OP], false),
    (&[tuple4::OP, sequence4::OP], false),
    (&[in_buffer::OP], false),
    (&[ds_swizzle::OP, ds_swizzle_b32::OP], false),
    (&[permute_rows::OP, v_permlane_rows::OP], false),
    (&[permlane64::OP, v_permlane64_b32::OP], false),
    (&[swap_rows::OP, v_permlane_swap::OP], false),
    (&[s_setprio::OP], true),
    (&[s_nop::OP], true),
    (&[sleep::OP, s_sleep::OP], true),
    (&[send_message::OP, s_sendmsg_with::OP], true),
    (&[set_register::OP, s_setreg_b32::OP, s_setreg_imm32_b32::OP], true),
    (&[get_register::OP, s_getreg_b32::OP], true),
    (&[memtime::OP, s_memtime::OP], true),
    (&[memrealtime::OP, s_memrealtime::OP], true),
    (&[memory_fence::OP], true),
];

/// The [`Model`](eggfold_engine::prove::Model) of the AMDGPU ops that have no meaning of their own.
/// `Verifier::target(&Amdgcn)` uses it.
pub fn model(
    op: Op,
    operands: &[Scalar],
    ty: Type,
    mode: FloatMode,
    state: &mut Bits,
) -> Option<Bits> {
    // A `<2 x i32>` has the element type of a dword.
    let names_dwords = op == sequence2::OP && ty == Type::I32;
    if op.has_meaning() && !names_dwords {
        return None;
    }
    let args: Vec<Bits> = operands.iter().map(|operand| operand.bits).collect();
    let mut memory = Memory { state, ty, mode };
    let result = matrix_product(op, &args)
        .or_else(|| memory.access(op, operands, &args))
        .or_else(|| memory.instruction(Opcode::of(op)?, operands, &args))
        .or_else(|| across_lanes(op, &args, ty))
        .or_else(|| memory.other(op, &args))?;
    Some(if ty == Type::VOID { Bits::FALSE } else { result })
}

/// An intrinsic and an instruction agree if they have the same row, sources and controls.
fn matrix_product(op: Op, args: &[Bits]) -> Option<Bits> {
    let (opcode, operands) = match MatrixIntrinsic::of(op) {
        Some(intrinsic) => {
            let fields = intrinsic.controls().map(|(field, index)| placed(field, args[index]));
            let [a, b, c] = intrinsic.sources.map(|index| args[index]);
            (intrinsic.opcode, vec![a, b, c, fields.fold(number(0), |all, field| all | field)])
        }
        None => (Opcode::of(op).filter(|opcode| opcode.matrix().is_some())?, args.to_vec()),
    };
    Some(Bits::unknown(opcode.op(Role::Result)?.name(), &operands, operands[2].width()))
}

fn bytes_of(ty: Type) -> u32 {
    (ty.scalar_bits() * ty.lanes().unwrap_or(1)).div_ceil(8)
}

fn number(value: u32) -> Bits {
    Bits::new(32, value.into())
}

/// Which bytes an access touches, and under what policy.
#[derive(Clone, Copy)]
struct Place {
    space: Space,
    address: Bits,
    bytes: u32,
    policy: Bits,
}

struct Memory<'a> {
    state: &'a mut Bits,
    ty: Type,
    mode: FloatMode,
}

impl Memory<'_> {
    fn key(&self, place: Place) -> Vec<Bits> {
        let policy = place.policy & !u32::from(crate::target::mir::Policy::INVARIANT.0);
        vec![*self.state, number(place.space as u32), place.address, number(place.bytes), policy]
    }

    /// The contents; of a vector, the lane that stands for all.
    fn read(&self, place: Place) -> Bits {
        let width = if self.ty.lanes().is_some() { self.ty.scalar_bits() } else { 8 * place.bytes };
        let any = Bits::unknown("load", &self.key(place), width.min(Bits::MAX_WIDTH));
        // This rules out no value, but lets tests meet a comparison that succeeds.
        Bits::unknown("is small", &self.key(place), 1).select(any & 1, any)
    }

    fn write(&mut self, name: &str, place: Place, data: Bits) -> Bits {
        let data = data.zext(data.width().min(8 * place.bytes));
        *self.state = Bits::unknown(name, &[self.key(place), vec![data]].concat(), 64);
        Bits::FALSE
    }

    fn update(&mut self, place: Place, new: impl FnOnce(Bits) -> Bits) -> Bits {
        let old = self.read(place);
        self.write("atomic", place, new(old));
        old
    }

    fn access(&mut self, op: Op, operands: &[Scalar], args: &[Bits]) -> Option<Bits> {
        let space = |table: &[(Op, Space)]| table.iter().find(|row| row.0 == op).map(|row| row.1);
        let place =
            |space, address, ty, policy| Place { space, address, bytes: bytes_of(ty), policy };
        Some(match *args {
            [address, policy] => self.read(place(space(&LOADS)?, address, self.ty, policy)),
            [resource, offset, policy] if op == load_scalar_buffer::OP => {
                let address = self.other(in_buffer::OP, &[resource, offset])?;
                self.read(place(Space::Buffer, address, self.ty, policy))
            }
            [address, data, policy] if let Some(space) = space(&STORES) => {
                self.write("store", place(space, address, operands[1].ty, policy), data)
            }
            [operation, address, data, policy] if let Some(space) = space(&ATOMICS) => {
                let place = place(space, address, operands[2].ty, policy);
                self.update(place, |old| atomic_result(operation, old, data.zext(old.width())))
            }
            [address, expected, new, policy] => {
                let place = place(space(&SWAPS)?, address, operands[2].ty, policy);
                let [expected, new] = [expected, new].map(|it| it.zext(8 * place.bytes));
                self.update(place, |old| old.equals(expected).select(new, old))
            }
            _ => return None,
        })
    }

    fn instruction(&mut self, opcode: Opcode, operands: &[Scalar], args: &[Bits]) -> Option<Bits> {
        let space = match opcode.format() {
            Format::Ds => Space::Local,
            // With a resource of its own, a buffer instruction has the address that `in_buffer` gives.
            _ if opcode.has(Traits::RESOURCE) && operands.first()?.ty.element() == Type::I64 => {
                Space::Buffer
            }
            Format::Scratch | Format::Buffer => Space::Private,
            _ => Space::Flat,
        };
        let (&address, &policy) = (args.first()?, args.last()?);
        let place = |bytes: u8| Place { space, address, bytes: bytes.into(), policy };
        Some(match opcode.behaviour() {
            Behaviour::Load { bytes, signed, part: Part::Whole } => {
                let (data, width) = (self.read(place(bytes)), self.ty.scalar_bits());
                if signed { data.sext(width) } else { data.zext(width) }
            }
            Behaviour::Store { bytes, part } => {
                let is_high = matches!(part, Part::High) && operands[1].ty.scalar_bits() > 16;
                self.write("store", place(bytes), if is_high { args[1] >> 16 } else { args[1] })
            }
            Behaviour::Atomic { bytes, update } => {
                let expected = args[if opcode.has(Traits::COMPARES) { 2 } else { 1 }];
                let [data, expected] = [args[1], expected].map(|it| it.zext(8 * u32::from(bytes)));
                self.update(place(bytes), |old| update(old, data, expected))
            }
            _ => return None,
        })
    }

    fn other(&mut self, op: Op, args: &[Bits]) -> Option<Bits> {
        let is = |ops: &[Op]| ops.contains(&op);
        match *args {
            _ if is(&[keep::OP, discard::OP]) => return Some(Bits::FALSE),
            [n] if op == set_priority::OP => return self.other(s_setprio::OP, &[n.zext(32)]),
            [n] if op == pause::OP => return self.other(s_nop::OP, &[n.zext(32)]),
            [_] if op == scheduling_barrier::OP => {
                return self.other(memory_fence::OP, &[number(Fence::SCHEDULE.0.into())]);
            }
            [a, b, ref scale @ .., format] if is(&[pack_fp8::OP, pack_scaled_fp8::OP]) => {
                return Some(Fp8::choose(format, |it| {
                    it.pack([a, b], scale.first().copied(), false)
                }));
            }
            [] if is(&[wave_barrier::OP]) => return self.other(memory_fence::OP, &[number(0)]),
            [_] if op == barrier_signal::OP => return self.other(s_barrier_signal::OP, &[]),
            [_] if op == barrier_wait::OP => return self.other(s_barrier_wait::OP, &[]),
            [old, source, fields] if is(&[dpp_move::OP, v_mov_dpp::OP]) => {
                return Some(moved_by_dpp(old, source, fields));
            }
            [a, b, fields] if let Some(Pseudo::Dpp(opcode)) = Pseudo::of(op) => {
                let a = moved_by_dpp(Bits::unknown("garbage", &[a], 32), a, fields);
                return opcode.op(Role::Result)?.compute(&mut [a, b], self.ty, self.mode);
            }
            [a, b, number] if is(&[amdgcn_fcmp::OP]) => {
                let [a, b] = [a, b].map(|it| self.mode.input(it));
                return self.other(ballot::OP, &[number.zext(4).compare_floats(a, b)]);
            }
            [a, b, number] if is(&[amdgcn_icmp::OP]) => {
                // LLVM numbers these from 32.
                let codes = [Eq.code(), Ne.code(), Ugt.code(), Uge.code(), Ult.code(), Ule.code()];
                let signed = [Sgt.code(), Sge.code(), Slt.code(), Sle.code()];
                let holds = codes
                    .into_iter()
                    .chain(signed)
                    .zip(32..)
                    .map(|(code, own)| number.equals(own) & Bits::new(4, code).compare(a, b));
                return self.other(ballot::OP, &[holds.reduce(|any, it| any | it)?]);
            }
            _ => {}
        }
        let &(names, writes) = SYNONYMS.iter().find(|(names, _)| names.contains(&op))?;
        let width = if op == in_buffer::OP { 64 } else { self.ty.scalar_bits().max(1) };
        let args = [args, &[*self.state]].concat();
        if writes {
            *self.state = Bits::unknown(names[0].name(), &args, 64);
        }
        Some(Bits::unknown(names[0].name(), &args, width))
    }
}

/// What an atomic op leaves in memory.
fn atomic_result(operation: Bits, old: Bits, data: Bits) -> Bits {
    let [a, b] = [old, data].map(|it| it.zext(32));
    let float = |result: Bits| result.zext(old.width());
    let results = [
        (atomic::SWAP, data),
        (atomic::ADD, old + data),
        (atomic::SUB, old - data),
        (atomic::SMIN, old.smin(data)),
        (atomic::UMIN, old.umin(data)),
        (atomic::SMAX, old.smax(data)),
        (atomic::UMAX, old.umax(data)),
        (atomic::AND, old & data),
        (atomic::OR, old | data),
        (atomic::XOR, old ^ data),
        (atomic::INC, old.uge(data).select(Bits::new(old.width(), 0), old + 1)),
        (atomic::DEC, (old.differs(0) & old.ule(data)).select(old - 1, data)),
        (atomic::FADD, float(a.fadd(b))),
        (atomic::FADD_FLUSHED, float(a.flushed().fadd(b.flushed()).flushed())),
        (atomic::ADD_HALVES, float(sum_of_halves(a, b))),
        (atomic::ADD_BFLOATS, float(sum_of_bfloats(a, b))),
        (atomic::FMIN, float(a.fmin(b))),
        (atomic::FMAX, float(a.fmax(b))),
    ];
    results.into_iter().fold(old, |rest, (code, new)| operation.equals(code).select(new, rest))
}

/// A lane keeps `old` unless both masks and bound control are set. Each dword moves alike.
fn moved_by_dpp(old: Bits, source: Bits, fields: Bits) -> Bits {
    let is_written = fields.extract(16, 9).equals(-1) | Bits::unknown("is written", &[fields], 1);
    let moved = |low: u32| Bits::unknown("dpp", &[(source >> low).zext(32), fields], 32);
    let higher = (32..source.width()).step_by(32);
    is_written.select(
        higher.fold(moved(0), |lower, low| moved(low).concat(lower)).zext(source.width()),
        old,
    )
}

/// Whether a value's first dword is the same in every active lane.
pub(crate) fn is_uniform(value: Bits) -> Bits {
    Bits::unknown("uniform", &[value.zext(32)], 1)
}

/// An op that moves values between lanes moves each dword alike.
fn across_lanes(op: Op, args: &[Bits], ty: Type) -> Option<Bits> {
    let width = ty.scalar_bits();
    let dword = |value: Bits, index: u32| (value >> (32 * index)).zext(32);
    let moved = |index: u32| {
        let own = dword(*args.first()?, index);
        let from = |name, args: &[Bits]| is_uniform(own).select(own, Bits::unknown(name, args, 32));
        Some(match *args {
            _ if [readfirstlane::OP, v_readfirstlane_b32::OP].contains(&op) => {
                from("first lane", &[own])
            }
            [_, lane] if [readlane::OP, v_readlane_b32::OP].contains(&op) => {
                from("lane", &[own, lane])
            }
            [_, lane, old] if [writelane::OP, v_writelane_b32::OP].contains(&op) => {
                Bits::unknown("is this lane", &[lane], 1).select(own, dword(old, index))
            }
            _ => return None,
        })
    };
    let dwords: Option<Vec<Bits>> = (0..width.div_ceil(32)).rev().map(moved).collect();
    dwords?.into_iter().reduce(Bits::concat)
}
