//! Performs the memory accesses of a target's intrinsics. The target says where each lane's access
//! goes and how much of it is in range, and this moves the data.

use super::access::{Operand, decode, encode};
use super::error::{Run, unsupported};
use super::memory::{Byte, Request, write_scalar};
use super::{Cell, Machine};
use crate::ir::{Align, AtomicOp, Type};

/// What an access does. The numbers are the positions of the intrinsic's operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// Loads the result.
    Load,
    /// Stores this operand.
    Store(usize),
    /// Updates memory atomically with this operand, and gives the old value.
    Update(AtomicOp, usize),
    /// Stores `new` if memory holds `expected`, and gives the old value.
    Exchange {
        /// What memory must hold.
        expected: usize,
        /// What it then gets.
        new: usize,
    },
    /// Loads `size` bytes, and stores them `offset` bytes after the pointer `to`.
    Copy {
        /// The pointer.
        to: usize,
        /// A number of bytes, which is signed.
        offset: u32,
        /// A number of bytes.
        size: u8,
    },
}

/// One lane's access to global memory.
#[derive(Clone, Copy, Debug)]
pub struct Transfer {
    action: Action,
    address: u64,
    bytes: u32,
}

impl Transfer {
    /// An access of which only the first `bytes` reach memory. The rest read as zeros.
    pub fn new(action: Action, address: u64, bytes: u32) -> Transfer {
        Transfer { action, address, bytes }
    }
}

impl Machine<'_> {
    pub(super) fn transfer(
        &mut self,
        transfer: Transfer,
        operands: &[Operand],
        ty: Type,
        out: &mut Vec<Cell>,
    ) -> Run {
        let (types, address) = (&self.module.types, [Cell::new(transfer.address.into())]);
        let pointer = Operand { ty: Type::pointer(types.layout().global_space()), cells: &address };
        let operand = |index: usize| {
            operands.get(index).map_or_else(|| unsupported("this call"), |it| Ok(*it))
        };
        let size = match transfer.action {
            Action::Store(data) => types.store_size_of(operand(data)?.ty),
            Action::Copy { size, .. } => size.into(),
            _ => types.store_size_of(ty),
        };
        if size > 64 {
            return unsupported("so wide an access");
        }
        let (inside, mut zero) = (size.min(transfer.bytes.into()), [Byte::Undef]);
        write_scalar(&mut zero, 0, 8, Cell::new(0));
        let mut bytes = vec![zero[0]; size as usize];
        let request = |size, writes| Request { size, align: Align::ONE, writes };
        match transfer.action {
            Action::Update(op, data) if inside == size && operand(data)?.ty == ty => {
                return self.update(op, &[pointer, operand(data)?], Align::of(size), out);
            }
            Action::Exchange { expected, new } if inside == size && operand(new)?.ty == ty => {
                let operands = [pointer, operand(expected)?, operand(new)?];
                return self
                    .compare_exchange(&operands, Align::of(size), out)
                    .map(|()| _ = out.pop());
            }
            Action::Store(data) if inside > 0 => {
                encode(types, operand(data)?, &mut bytes)?;
                self.bytes(pointer, request(inside, true))?
                    .copy_from_slice(&bytes[..inside as usize]);
            }
            Action::Load | Action::Copy { .. } if inside > 0 => {
                bytes[..inside as usize]
                    .copy_from_slice(self.bytes(pointer, request(inside, false))?);
            }
            _ => {}
        }
        match transfer.action {
            Action::Store(_) => Ok(()),
            Action::Copy { to, offset, .. } => {
                let Operand { ty, cells: &[base] } = operand(to)? else {
                    return unsupported("this call");
                };
                let place =
                    [base.with_bits(base.bits().wrapping_add_signed((offset as i32).into()))];
                self.bytes(Operand { ty, cells: &place }, request(size, true))?
                    .copy_from_slice(&bytes);
                Ok(())
            }
            _ => decode(types, ty, &bytes, out),
        }
    }
}
