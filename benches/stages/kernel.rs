//! The generated kernel that the stages are timed on.

use std::fmt::Write;

/// One block, some of whose instructions fold.
pub(crate) fn straight(instructions: usize) -> String {
    let (mut random, mut code) = (fastrand::Rng::with_seed(1), String::new());
    for index in 1..instructions {
        let (last, earlier) = (index - 1, index.saturating_sub(random.usize(2..12)));
        _ = match random.u8(..16) {
            0 => writeln!(
                code,
                "%l{index} = load volatile i32, ptr addrspace(1) %q\n%v{index} = xor i32 %l{index}, %v{last}"
            ),
            1..5 => writeln!(code, "%v{index} = add i32 %v{last}, {}", random.u8(..)),
            other => {
                let op = ["add", "xor", "mul"][usize::from(other % 3)];
                writeln!(code, "%v{index} = {op} i32 %v{last}, %v{earlier}")
            }
        };
    }
    let last = instructions - 1;
    format!(
        "declare i32 @llvm.amdgcn.workitem.id.x()
         define amdgpu_kernel void @f(ptr addrspace(1) %p) {{
           %v0 = call i32 @llvm.amdgcn.workitem.id.x()
           %q = getelementptr i32, ptr addrspace(1) %p, i32 %v0
           {code}
           store i32 %v{last}, ptr addrspace(1) %q
           ret void
         }}"
    )
}
