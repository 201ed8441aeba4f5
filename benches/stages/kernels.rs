//! Generated kernels of about so many instructions.

use std::fmt::Write;

/// Wraps code that starts from `%v0` in block `j0`, and leaves its result in `%v<last>`.
fn kernel(code: &str, last: usize) -> String {
    format!(
        "declare i32 @llvm.amdgcn.workitem.id.x()
         define amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %u) {{
         j0:
           %v0 = call i32 @llvm.amdgcn.workitem.id.x()
           %q = getelementptr i32, ptr addrspace(1) %p, i32 %v0
           {code}
           store i32 %v{last}, ptr addrspace(1) %q
           ret void
         }}"
    )
}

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
    kernel(&code, instructions - 1)
}

/// Repeats a piece of eight instructions, in which `N` is its number and `M` the one before.
fn repeated(piece: &str, instructions: usize) -> String {
    let one = |n: usize| piece.replace('N', &n.to_string()).replace('M', &(n - 1).to_string());
    kernel(&(1..=instructions / 8).map(one).collect::<String>(), instructions / 8)
}

/// Divergent branches, one after another.
pub(crate) fn branching(instructions: usize) -> String {
    let piece = "%cN = icmp ult i32 %vM, N
        br i1 %cN, label %aN, label %bN
        aN: %xN = mul i32 %vM, %u
        store volatile i32 %xN, ptr addrspace(1) %q
        br label %jN
        bN: %yN = xor i32 %vM, N
        br label %jN
        jN: %vN = phi i32 [%xN, %aN], [%yN, %bN]\n";
    repeated(piece, instructions)
}

/// Divergent loops, one after another.
pub(crate) fn looping(instructions: usize) -> String {
    let piece = "br label %aN
        aN: %xN = phi i32 [%vM, %jM], [%vN, %aN]
        %lN = load volatile i32, ptr addrspace(1) %q
        %sN = xor i32 %lN, %xN
        %vN = add i32 %sN, %v0
        %kN = xor i32 %u, N
        %cN = icmp ult i32 %vN, %kN
        br i1 %cN, label %aN, label %jN
        jN:\n";
    repeated(piece, instructions)
}
