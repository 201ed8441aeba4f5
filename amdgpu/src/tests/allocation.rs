//! The table of register banks, and the allocation checker.

use eggfold_engine::op::Flags;
use eggfold_engine::text::parse;

use crate::compile::Compiler;
use crate::lower::prepare::prepare;
use crate::lower::select::select;
use crate::lower::translate::translate;
use crate::passes::allocate::allocate;
use crate::passes::{dead_code, vcc};
use crate::target::abi::call_graph::CallGraph;
use crate::target::abi::{Banks, Description, Input, Layout};
use crate::target::isa::{self, Format, Opcode};
use crate::target::mir::{Bank, File, Function, Inst, Operand, Policy, Reg, RegisterSet};
use crate::target::subtarget::{Feature, Subtarget};
use crate::verify::Original;

/// A kernel that keeps many divergent and many uniform values across a divergent loop.
fn kernel() -> String {
    let each = |line: &dyn Fn(u32) -> String| (0..14).map(line).collect::<String>();
    let loads = each(&|n| {
        format!(
            "%v{n} = load volatile i64, ptr addrspace(1) %own
             %w{n} = load volatile i32, ptr addrspace(1) %own
             %s{n} = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %w{n})\n"
        )
    });
    let stores = each(&|n| {
        format!(
            "store volatile i64 %v{n}, ptr addrspace(1) %own
             store volatile i32 %s{n}, ptr addrspace(1) %own\n"
        )
    });
    format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %p) {{
         entry:
           %id = call i32 @llvm.amdgcn.workitem.id.x()
           %own = getelementptr i64, ptr addrspace(1) %p, i32 %id
           {loads} br label %loop
         loop:
           %i = phi i32 [0, %entry], [%next, %loop]
           store volatile i32 %i, ptr addrspace(1) %own
           %next = add i32 %i, 1
           %more = icmp ult i32 %next, %id
           br i1 %more, label %loop, label %done
         done:
           {stores} ret void
         }}
         declare i32 @llvm.amdgcn.workitem.id.x()
         declare i32 @llvm.amdgcn.readfirstlane.i32(i32)"
    )
}

/// The kernel after allocation, with all that the checker takes.
struct Allocation {
    original: Original,
    function: Function,
    banks: Banks,
    description: Description,
    chip: Subtarget,
}

impl Allocation {
    fn new(chip: Subtarget, change: impl FnOnce(&mut Banks)) -> Allocation {
        let module = parse(&kernel()).unwrap();
        let compiler = Compiler::new(chip, &<_>::default()).unwrap();
        let id = module.find("k").unwrap();
        let prepared =
            prepare(&module, &CallGraph::new(&module), id, &chip, <_>::default(), Flags::NONE)
                .unwrap();
        let selected = select(prepared, "k", &chip, compiler.rules(), &<_>::default()).unwrap();
        let mut description = selected.prepared.description.clone();
        description.inputs.insert(Input::PrivateSegmentBuffer);
        let layout = Layout::new(description.inputs, &chip);
        let mut code = translate(&selected, &[], &layout, &chip);
        vcc::precolour(&mut code, &chip);
        dead_code::remove(&mut code);
        let mut banks = Banks::new(&description, &layout, &chip);
        change(&mut banks);
        let original = Original::keep(&mut code, &description);
        allocate(&mut code, &banks, &mut description, &layout, &chip).unwrap();
        Allocation { original, function: code.function, banks, description, chip }
    }

    /// With so few registers that both banks spill.
    fn spilled() -> Allocation {
        let allocation = Allocation::new(gfx900(), |banks| {
            (banks[Bank::Scalar].count, banks[Bank::Vector].count) = (14, 16);
        });
        assert_eq!(allocation.fault_after(|_| {}), None);
        allocation
    }

    /// What the checker finds once the allocated code has been changed.
    fn fault_after(&self, change: impl FnOnce(&mut Function)) -> Option<&'static str> {
        let Allocation { original, banks, description, chip, .. } = self;
        let mut function = self.function.clone();
        change(&mut function);
        original.clone().check(&mut function, banks, description, chip).err().map(|it| it.cause)
    }

    /// Asserts that the checker rejects a change to any one of the chosen instructions.
    #[track_caller]
    fn rejects(&self, is_chosen: impl Fn(&Inst) -> bool, change: impl Fn(&mut Vec<Inst>, usize)) {
        let mut count = 0;
        for (block, insts) in self.function.blocks.iter().map(|it| &it.insts).enumerate() {
            for (index, inst) in insts.iter().enumerate().filter(|(_, inst)| is_chosen(inst)) {
                let fault = self.fault_after(|it| change(&mut it.blocks[block].insts, index));
                assert!(fault.is_some(), "{inst:?} in block {block}");
                count += 1;
            }
        }
        assert!(count > 0, "no instruction was chosen");
    }

    fn vgprs(&self) -> impl Iterator<Item = Reg> {
        let insts = self.function.blocks.iter().flat_map(|block| &block.insts);
        let real = insts.filter(|inst| inst.opcode.format() != Format::Pseudo);
        let regs = real.flat_map(|inst| inst.defs.iter().copied().chain(inst.used_regs()));
        regs.filter(|reg| reg.file == File::Vgpr)
    }
}

fn gfx900() -> Subtarget {
    Subtarget::new("gfx900").unwrap()
}

const SPILL: Opcode = isa::buffer_store_dword::OPCODE;
const RELOAD: Opcode = isa::buffer_load_dword::OPCODE;
const TO_LANE: Opcode = isa::v_writelane_b32::OPCODE;
const FROM_LANE: Opcode = isa::v_readlane_b32::OPCODE;

#[test]
fn the_allocator_keeps_to_a_changed_table() {
    let reserved = RegisterSet::ranges(&[2..5, 9..10]);
    let reserve = |banks: &mut Banks| banks[Bank::Vector].reserved = reserved;
    let is_odd_tuple = |reg: Reg| reg.count > 1 && reg.index % 2 == 1;

    let mut plain = Allocation::new(gfx900(), reserve);
    assert!(plain.vgprs().any(is_odd_tuple));
    assert_eq!(plain.fault_after(|_| {}), None);

    let mut even = Allocation::new(gfx900().with(Feature::AlignedVgprTuples, true), reserve);
    assert!(!even.vgprs().any(is_odd_tuple));
    assert!(even.vgprs().all(|reg| RegisterSet::of(reg).intersection(reserved).len() == 0));
    assert_eq!(even.fault_after(|_| {}), None);

    // The checker reads the table too.
    plain.banks = even.banks.clone();
    assert_eq!(plain.fault_after(|_| {}), Some("a tuple is misaligned"));
    even.banks[Bank::Vector].reserved.insert(6);
    let fault = even.fault_after(|_| {});
    assert_eq!(fault, Some("it writes a register that the function may not change"));
}

#[test]
fn the_checker_finds_a_swapped_register() {
    let allocation = Allocation::spilled();
    let is_access = |inst: &Inst| inst.opcode.format() == Format::Global;
    allocation.rejects(
        |inst| is_access(inst) && inst.defs.is_empty(),
        |insts, index| {
            let Some(Operand::Reg(data)) = insts[index].uses.last_mut() else { unreachable!() };
            data.index ^= 1;
        },
    );
    allocation.rejects(
        |inst| is_access(inst) && !inst.defs.is_empty(),
        |insts, index| insts[index].defs[0].index ^= 1,
    );
}

#[test]
fn the_checker_finds_a_dropped_spill_or_reload() {
    let allocation = Allocation::spilled();
    for opcode in [SPILL, RELOAD, TO_LANE, FROM_LANE] {
        allocation.rejects(|inst| inst.opcode == opcode, |insts, index| drop(insts.remove(index)));
    }
}

#[test]
fn the_checker_finds_two_values_in_one_slot_or_lane() {
    let allocation = Allocation::spilled();
    let fault_if = |change: fn(&mut Inst)| {
        allocation
            .fault_after(|it| it.blocks.iter_mut().flat_map(|it| &mut it.insts).for_each(change))
    };
    let in_one_slot = fault_if(|inst| {
        if [SPILL, RELOAD].contains(&inst.opcode) && inst.modifiers.offset == 8 {
            inst.modifiers.offset = 12;
        }
    });
    let in_one_lane = fault_if(|inst| {
        if [TO_LANE, FROM_LANE].contains(&inst.opcode) {
            inst.uses[1] = Operand::Constant(0);
        }
    });
    assert_eq!([in_one_slot, in_one_lane], [Some("an operand may hold another value"); 2]);
}

#[test]
fn the_checker_follows_a_value_round_a_loop() {
    // The address is read at the top of the loop, so only the next turn sees it overwritten.
    let mut allocation = Allocation::new(gfx900(), |_| {});
    let blocks = &allocation.function.blocks;
    let repeats = |inst: &Inst| inst.opcode == isa::s_cbranch_execnz::OPCODE;
    let latch = blocks.iter().position(|block| block.insts.iter().any(repeats)).unwrap();
    let is_store = |inst: &&Inst| inst.modifiers.policy.has(Policy::VOLATILE);
    let address = blocks[latch].insts.iter().find(is_store).unwrap().access().vaddr.reg().unwrap();
    // The code after the loop gets it back from a spare register.
    let (address, spare) = (address.unit(0), Reg::vgprs(63, 1));
    let exit = blocks[latch + 1..].iter().position(|it| it.insts.iter().any(|it| is_store(&it)));
    let blocks = &mut allocation.function.blocks;
    blocks[latch].insts.insert(0, Inst::copy(spare, address));
    blocks[latch + 1 + exit.unwrap()].insts.insert(0, Inst::copy(address, spare));
    assert_eq!(allocation.fault_after(|_| {}), None);
    let fault = allocation.fault_after(|function| {
        let insts = &mut function.blocks[latch].insts;
        insts.insert(insts.len() - 1, Inst::copy(address, Operand::Constant(0)));
    });
    assert_eq!(fault, Some("an operand may hold another value"));
}
