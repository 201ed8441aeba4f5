//! The interface through which a target extends the interpreter. A [`Target`] describes waves and
//! address spaces. It also takes each op that the interpreter cannot compute, as a [`WaveOp`], and
//! gives its result in every lane.

use super::frame::Frame;
use super::group::GroupMemory;
use super::memory::{Byte, Memory, read_scalar};
use super::transfer::Transfer;
use super::wave::Items;
use super::{Cell, lanes_of};
use crate::ir::{Constant, Function, GlobalId, Module, Type, ValueId};
use crate::launch::{Host, Launch};
use crate::op::Op;

/// The waves, address spaces and intrinsics of a target.
pub trait Target: Sync {
    /// The number of lanes, up to 64, in a wave of this kernel.
    fn wave_size(&self, _kernel: &Function) -> u32 {
        1
    }

    /// Whether each workgroup has its own variables in this address space.
    fn is_per_workgroup(&self, _address_space: u32) -> bool {
        false
    }

    /// Whether a pointer into one address space may access an object that is in another.
    fn reaches(&self, _pointer_space: u32, _object_space: u32) -> bool {
        true
    }

    /// The address in this space that `addrspacecast` takes to mean no object.
    fn null(&self, _address_space: u32) -> u64 {
        0
    }

    /// The read-only memory that a dispatch provides, given its explicit arguments as laid out.
    fn segments(&self, _launch: &Launch, _arguments: &[u8]) -> Vec<Vec<u8>> {
        Vec::new()
    }

    /// The same, for a target that needs to know more of the dispatch.
    fn dispatch_segments(&self, dispatch: &Dispatch<'_>) -> Vec<Vec<u8>> {
        self.segments(dispatch.launch, dispatch.arguments)
    }

    /// What serves the kernels of this module while they run, if they may need that.
    fn host(&self, _module: &Module) -> Option<Box<dyn Host>> {
        None
    }

    /// Where compiled code has these [per-workgroup](Target::is_per_workgroup) variables of a
    /// kernel. With `None`, each is somewhere by itself.
    fn group_layout(
        &self,
        _module: &Module,
        _kernel: GlobalId,
        _variables: &[GlobalId],
    ) -> Option<GroupLayout> {
        None
    }

    /// The op as which [`execute`](Target::execute) is given a call to the intrinsic of this full
    /// name, with all the call's arguments. It serves families that are too large to be ops each.
    fn op_of_call(&self, _name: &str) -> Option<Op> {
        None
    }

    /// Executes an op that is no function of its operands, for a whole wave.
    fn execute(&self, _op: &mut WaveOp<'_>) -> Progress {
        Progress::Unknown
    }
}

/// One launch of a kernel, with its arguments placed.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Dispatch<'a> {
    /// The kernel's module.
    pub module: &'a Module,
    /// The launch.
    pub launch: &'a Launch,
    /// The explicit arguments, as laid out.
    pub arguments: &'a [u8],
    /// The [bytes](GroupLayout::new) that the workgroup's variables take.
    pub fixed_group_bytes: u32,
    /// The bytes that the launch adds after them.
    pub dynamic_group_bytes: u32,
    /// The address of the memory that the [host](Target::host) shares, or zero.
    pub host_memory: u64,
}

/// The addresses of a kernel's per-workgroup variables.
#[derive(Clone, Debug)]
pub struct GroupLayout {
    pub(super) offsets: Vec<(GlobalId, u32)>,
    pub(super) bytes: u32,
}

impl GroupLayout {
    /// Variables at these addresses, which take `bytes` in all. Those without a size name the
    /// memory that a launch adds from there on.
    pub fn new(offsets: Vec<(GlobalId, u32)>, bytes: u32) -> GroupLayout {
        GroupLayout { offsets, bytes }
    }
}

pub(crate) struct NoTarget;

impl Target for NoTarget {}

/// What became of a [`WaveOp`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// Each active lane has its result.
    Done,
    /// The wave waits for the others of its workgroup.
    Barrier,
    /// The op is done, and the [host](Target::host) has its turn.
    Host,
    /// The target does not know the op, or these operands of it.
    Unknown,
}

/// One execution of an op by a wave.
pub struct WaveOp<'a> {
    pub(super) op: Op,
    pub(super) ty: Type,
    pub(super) operands: &'a [ValueId],
    pub(super) frame: &'a Frame<'a>,
    pub(super) items: Items,
    pub(super) group: [u32; 3],
    pub(super) wave_size: u32,
    pub(super) segments: &'a [Cell],
    pub(super) memory: &'a Memory,
    pub(super) group_memory: &'a GroupMemory,
    pub(super) callee: &'a str,
    pub(super) state: &'a mut u64,
    /// What each active lane in turn does to memory, or nothing if its address is poison.
    pub(super) transfers: &'a mut Vec<Option<Transfer>>,
    /// The cells of each active lane in turn.
    pub(super) results: &'a mut Vec<Cell>,
}

impl WaveOp<'_> {
    /// The op.
    pub fn op(&self) -> Op {
        self.op
    }

    /// The name of the intrinsic, if it is [a call](Target::op_of_call).
    pub fn callee(&self) -> &str {
        self.callee
    }

    /// A word that the target keeps for this wave. It starts as zero.
    pub fn state(&mut self) -> &mut u64 {
        self.state
    }

    /// The number of its operands.
    pub fn arity(&self) -> usize {
        self.operands.len()
    }

    /// An operand, if it is a constant.
    pub fn constant(&self, index: usize) -> Option<&Constant> {
        self.frame.body[self.operands[index]].constant()
    }

    /// The function that it is in.
    pub fn function(&self) -> &Function {
        self.frame.function
    }

    /// The type of its result.
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// The type of an operand.
    pub fn operand_type(&self, index: usize) -> Type {
        self.frame.body[self.operands[index]].ty
    }

    /// The number of lanes of a whole wave.
    pub fn wave_size(&self) -> usize {
        self.wave_size as usize
    }

    /// The lanes that execute it, from the lowest.
    pub fn active_lanes(&self) -> impl Iterator<Item = usize> + use<> {
        lanes_of(self.frame.active)
    }

    /// Whether a lane executes it.
    pub fn is_active(&self, lane: usize) -> bool {
        lane < 64 && self.frame.active >> lane & 1 == 1
    }

    /// A lane's place within its workgroup.
    pub fn item(&self, lane: usize) -> [u32; 3] {
        self.items.of(lane)
    }

    /// The wave's number within its workgroup.
    pub fn number(&self) -> u32 {
        self.items.first / self.wave_size
    }

    /// The workgroup's place within the grid.
    pub fn group(&self) -> [u32; 3] {
        self.group
    }

    /// The address of one of the [segments](Target::segments), unless this is no launch.
    pub fn segment(&self, index: usize) -> Option<Cell> {
        self.segments.get(index).copied()
    }

    /// The address space of the object that a pointer points into.
    pub fn address_space_of(&self, pointer: Cell) -> Option<u32> {
        let pointer =
            if pointer.object == 0 { self.group_memory.locate(pointer)? } else { pointer };
        self.memory.object_of(pointer).map(|object| object.space)
    }

    /// One element of an operand in a lane; undef if that lane has not computed it.
    pub fn operand(&self, index: usize, lane: usize, element: usize) -> Cell {
        let cells = (lane < self.frame.lanes).then(|| self.frame.get(self.operands[index], lane));
        cells.and_then(|cells| cells.get(element).copied()).unwrap_or(Cell::UNDEF)
    }

    /// The scalar whose bytes, from the lowest, are at these offsets from these pointers. It is poison
    /// if one lies outside its object.
    pub fn gather(&self, places: impl Iterator<Item = (Cell, u64)>) -> Cell {
        let byte = |(pointer, offset): (Cell, u64)| {
            let object = self.memory.object_of(pointer)?;
            let start = (pointer.known()? as u64).checked_sub(object.base)?;
            object.bytes.get(usize::try_from(start.checked_add(offset)?).ok()?).copied()
        };
        let bytes: Vec<Byte> = places.take(16).map(|it| byte(it).unwrap_or(Byte::Poison)).collect();
        read_scalar(&bytes, 0, 8 * bytes.len() as u32)
    }

    /// Has each lane access global memory, which also gives the result. A lane without a transfer has
    /// undefined behaviour.
    pub fn transfer(&mut self, transfer: impl Fn(&Self, usize) -> Option<Transfer>) -> Progress {
        *self.transfers = self.active_lanes().map(|lane| transfer(self, lane)).collect();
        Progress::Done
    }

    /// Sets the result from a function of the lane and the element.
    pub fn finish(&mut self, result: impl Fn(&Self, usize, usize) -> Cell) -> Progress {
        let elements = self.frame.plan.slots[self.frame.current().index()].count as usize;
        for lane in self.active_lanes() {
            for element in 0..elements {
                let cell = result(self, lane, element);
                self.results.push(cell);
            }
        }
        Progress::Done
    }
}
