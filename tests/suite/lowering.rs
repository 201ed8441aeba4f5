//! What preparation and legalization make of a kernel, run in the simulator.

use std::fmt::Write;

use eggfold::launch::Launch;
use serde_json::{Value as Json, json};

use crate::chips::{CHIPS, simulate};
use crate::support::{interpret, launch_of, parse, zeros};

/// A kernel `@f` in which `%id` is the work-item. `global*` and the like stand for pointer types.
fn kernel(prelude: &str, params: &str, code: &str) -> String {
    let text = format!(
        "{prelude}\ndeclare i32 @llvm.amdgcn.workitem.id.x()\ndefine amdgpu_kernel void @f({params}) {{
           %id = call i32 @llvm.amdgcn.workitem.id.x()\n{code}\nret void }}"
    );
    [("global*", 1), ("local*", 3), ("private*", 5)]
        .into_iter()
        .fold(text, |text, (name, space)| text.replace(name, &format!("ptr addrspace({space})")))
}

/// The buffers after a run on each chip.
fn simulated<'a>(text: &'a str, launch: &'a Launch) -> impl Iterator<Item = Json> + 'a {
    CHIPS.into_iter().map(move |chip| simulate(text, chip, launch))
}

fn assert_runs_as_interpreted(text: &str, launch: &Launch) {
    let expected = interpret(&parse(text), launch).unwrap()["args"].take();
    for (chip, found) in simulated(text, launch).enumerate() {
        assert_eq!(found, expected, "on chip {chip}:\n{text}");
    }
}

fn buffer(ty: &str, data: impl IntoIterator<Item = u64>) -> Json {
    json!({"kind": "buffer", "type": ty, "data": Vec::from_iter(data)})
}

/// A kernel that sets `%a[id]` to `%r`, which `code` computes from `%x = %a[id]` and `%y = %b[id]`.
fn elementwise(prelude: &str, ty: &str, code: &str) -> String {
    let code = format!(
        "%p = getelementptr {ty}, global* %a, i32 %id  %q = getelementptr {ty}, global* %b, i32 %id
         %x = load {ty}, global* %p  %y = load {ty}, global* %q\n{code}\nstore {ty} %r, global* %p"
    );
    kernel(prelude, "global* %a, global* %b", &code)
}

/// Zeros, denormals, the ends of the normal range, an all-ones mantissa, infinities and a NaN.
macro_rules! edge_values {
    ($float:ident) => {{
        let (least, normal, most) = ($float::from_bits(1), $float::MIN_POSITIVE, $float::MAX);
        let positive =
            [0.0, least, least * 3.0, normal.next_down(), normal, normal * 7.0, 0.1, 1.0];
        let large = [(2.0 as $float).next_down(), 3.0, most / 3.0, most, $float::INFINITY];
        [&positive[..], &large, &[-0.0, -7.0, $float::NAN]].concat()
    }};
}

/// Checks `code` on every pair of edge values against the host's arithmetic.
macro_rules! assert_within_ulps {
    ($float:ident, $ty:literal, $code:expr, $exact:expr, $ulps:expr) => {{
        let edges = edge_values!($float);
        let pairs: Vec<($float, $float)> = edges.iter().flat_map(|&x| edges.iter().map(move |&y| (x, y))).collect();
        let word = format!("u{}", size_of::<$float>() * 8);
        let sides = [0, 1].map(|side| buffer(&word, pairs.iter().map(|pair| [pair.0, pair.1][side].to_bits().into())));
        let launch = launch_of(pairs.len() as u32, pairs.len() as u32, json!(sides));
        let prelude = "declare float @llvm.sqrt.f32(float) declare double @llvm.sqrt.f64(double) !0 = !{float 2.5} !1 = !{float 1.0}";
        for buffers in simulated(&elementwise(prelude, $ty, $code), &launch) {
            for (&(x, y), bits) in pairs.iter().zip(buffers[0].as_array().unwrap()) {
                let (found, exact): ($float, $float) = ($float::from_bits(bits.as_u64().unwrap() as _), $exact(x, y));
                let is_near = found.to_bits().abs_diff(exact.to_bits()) <= $ulps;
                assert!(if exact.is_nan() { found.is_nan() } else { is_near }, "{}: {x:e}, {y:e} gave {found:e}", $code);
            }
        }
    }};
}

#[test]
#[allow(clippy::absurd_extreme_comparisons)]
fn division_remainder_and_square_root_are_correctly_rounded_on_edge_values() {
    assert_within_ulps!(f32, "float", "%r = fdiv float %x, %y", |x, y| x / y, 0);
    assert_within_ulps!(f64, "double", "%r = fdiv double %x, %y", |x, y| x / y, 0);
    assert_within_ulps!(f32, "float", "%r = frem float %x, %y", |x, y| x % y, 0);
    assert_within_ulps!(
        f32,
        "float",
        "%r = call float @llvm.sqrt.f32(float %x)",
        |x: f32, _| x.sqrt(),
        0
    );
    assert_within_ulps!(
        f64,
        "double",
        "%r = call double @llvm.sqrt.f64(double %x)",
        |x: f64, _| x.sqrt(),
        0
    );
}

#[test]
fn division_and_square_root_keep_to_fpmath_on_edge_values() {
    assert_within_ulps!(f32, "float", "%r = fdiv float %x, %y, !fpmath !0", |x, y| x / y, 2);
    assert_within_ulps!(
        f32,
        "float",
        "%r = fdiv float 1.0, %y, !fpmath !1",
        |_, y: f32| 1.0 / y,
        1
    );
    assert_within_ulps!(
        f32,
        "float",
        "%r = call float @llvm.sqrt.f32(float %x), !fpmath !1",
        |x: f32, _| x.sqrt(),
        1
    );
}

#[test]
fn integers_of_128_bits_divide() {
    let dividends = buffer("u64", [7, 0, u64::MAX, u64::MAX, 5, 1 << 63, 99, 12345]);
    let launch = launch_of(
        4,
        4,
        json!([dividends, buffer("u64", [2, 0, 1, 1 << 63, 3, 0, u64::MAX - 6, u64::MAX])]),
    );
    for op in ["udiv", "urem", "sdiv", "srem"] {
        assert_runs_as_interpreted(
            &elementwise("", "i128", &format!("%r = {op} i128 %x, %y")),
            &launch,
        );
    }
}

/// Loads and stores of mixed types and alignments that overlap, through two pointers that may alias.
fn scattered_accesses(seed: u64) -> String {
    const TYPES: [(&str, u64); 9] = [
        ("i8", 1),
        ("i16", 2),
        ("i24", 3),
        ("i32", 4),
        ("i32", 4),
        ("i64", 8),
        ("<3 x i8>", 3),
        ("<3 x i32>", 12),
        ("<2 x i64>", 16),
    ];
    let mut state = seed;
    let mut below = move |bound: u64| {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) % bound
    };
    let (pointer, memory) =
        [("global*", "%own"), ("local*", "%shared"), ("private*", "%slot"), ("ptr", "%flat")]
            [seed as usize % 4];
    let mut code = format!(
        "%own = getelementptr [64 x i8], global* %a, i32 %id  %slot = alloca [64 x i8], align 16, addrspace(5)
         %shared = getelementptr [64 x i8], local* @lds, i32 %id  %near = addrspacecast local* %shared to ptr
         %far = addrspacecast global* %own to ptr  %is_far = trunc i32 %id to i1  %flat = select i1 %is_far, ptr %far, ptr %near
         %before = load <16 x i32>, global* %own, align 16  store <16 x i32> %before, {pointer} {memory}, align 16
         %m0 = getelementptr i8, {pointer} {memory}, i32 0  %m1 = getelementptr i8, {pointer} {memory}, i32 %gap\n"
    );
    let (mut loaded, bases) = (Vec::new(), 1 + below(2));
    for step in 0..24 {
        let stored =
            (step > 2 && below(2) == 0).then(|| loaded[below(loaded.len() as u64) as usize]);
        let (ty, size) = stored.map_or(TYPES[below(9) as usize], |(_, ty)| ty);
        let offset = below(49 - size) & [!0, !3, !3, !7][below(4) as usize];
        let (base, align) = (below(bases), 1 << (offset | 16).trailing_zeros());
        writeln!(code, "%p{step} = getelementptr i8, {pointer} %m{base}, i32 {offset}").unwrap();
        let place = format!("{pointer} %p{step}, align {align}");
        match stored {
            Some((value, _)) => writeln!(code, "store {ty} %v{value}, {place}").unwrap(),
            None => writeln!(code, "%v{step} = load {ty}, {place}").unwrap(),
        }
        loaded.extend(stored.is_none().then_some((step, (ty, size))));
    }
    write!(code, "%after = load <16 x i32>, {pointer} {memory}, align 16  store <16 x i32> %after, global* %own, align 16").unwrap();
    kernel("@lds = addrspace(3) global [128 x i8] undef, align 16", "global* %a, i32 %gap", &code)
}

#[test]
fn merged_and_split_accesses_leave_memory_as_the_ir_does() {
    let launch = launch_of(
        2,
        2,
        json!([buffer("u8", 100..228), {"kind": "value", "type": "u32", "data": [16]}]),
    );
    for seed in 0..24 {
        assert_runs_as_interpreted(&scattered_accesses(seed), &launch);
    }
}

#[test]
fn atomics_without_an_instruction_still_lose_no_update() {
    let code = "%half = lshr i32 %id, 2  %p = getelementptr i16, global* %a, i32 %half  %step = trunc i32 %id to i16
        %old = atomicrmw add global* %p, i16 %step monotonic
        %real = uitofp i32 %id to float  %sum = atomicrmw fadd global* %b, float %real seq_cst
        %q = getelementptr i8, global* %a, i32 7  %wrapped = atomicrmw udec_wrap global* %q, i8 4 monotonic";
    let launch = launch_of(8, 8, json!([buffer("u16", [65534, 1, 2, 3]), zeros("f32", 1)]));
    assert_runs_as_interpreted(&kernel("", "global* %a, global* %b", code), &launch);
}

#[test]
fn atomics_reach_scratch_through_a_flat_pointer() {
    for (ty, word) in [("i8", "u8"), ("i32", "u32"), ("i64", "u64")] {
        let launch = launch_of(2, 2, json!([buffer(word, 7..11), buffer(word, 3..7)]));
        for pointer in ["%near", "%either"] {
            let code = format!(
                "%slot = alloca {ty}, addrspace(5)  store {ty} %x, private* %slot
                 %near = addrspacecast private* %slot to ptr  %far = addrspacecast global* %q to ptr
                 %is_far = trunc i32 %id to i1  %either = select i1 %is_far, ptr %far, ptr %near
                 %sum = atomicrmw add ptr {pointer}, {ty} %y monotonic
                 %not = atomicrmw nand ptr {pointer}, {ty} %sum monotonic
                 %last = load {ty}, ptr {pointer}  %r = add {ty} %last, %not"
            );
            assert_runs_as_interpreted(&elementwise("", ty, &code), &launch);
        }
    }
}

#[test]
fn frozen_lanes_that_are_joined_again_stay_frozen() {
    let code = "%sum = add nsw i32 %x, 1  %lanes = bitcast i32 %sum to <2 x i16>
        %frozen = freeze <2 x i16> %lanes  %r = bitcast <2 x i16> %frozen to i32
        %grew = icmp sgt i32 %r, %x  %answer = zext i1 %grew to i32  store i32 %answer, global* %q";
    let launch = launch_of(1, 1, json!([buffer("u32", [i32::MAX as u64]), buffer("u32", [9])]));
    for buffers in simulated(&elementwise("", "i32", code), &launch) {
        assert_eq!(buffers[1], json!([0]), "nothing is greater than the greatest value");
    }
}

#[test]
fn one_constant_serves_an_instruction_at_two_widths() {
    let launch = launch_of(2, 2, json!([buffer("u64", [7, u64::MAX]), zeros("u64", 2)]));
    for constant in [1000u32, 0x8000_0001] {
        let code = format!(
            "%low = trunc i64 %x to i32  %wide = zext i32 %low to i64
             %product = mul i64 %wide, {constant}  %r = add i64 %product, {constant}"
        );
        assert_runs_as_interpreted(&elementwise("", "i64", &code), &launch);
    }
}

#[test]
fn arguments_and_constant_tables_are_read_from_their_places() {
    let code = "%p = getelementptr [4 x i16], ptr addrspace(4) @table, i32 0, i32 %id  %entry = load i16, ptr addrspace(4) %p
        %lane = extractelement <3 x i16> %v, i32 %id  %field = extractvalue {i8, i64} %s, 1  %small = trunc i64 %field to i16
        %wide = sext i8 %byte to i16  %t = add i16 %entry, %lane  %u = xor i16 %t, %small  %r = sub i16 %u, %wide
        %q = getelementptr i16, global* %a, i32 %id  store i16 %r, global* %q";
    let value = |ty, data: &[i64]| json!({"kind": "value", "type": ty, "data": data});
    let args = json!([
        value("i8", &[-3]),
        value("u16", &[10, 20, 30, 0]),
        value("u64", &[1, 0x1_0000_0700]),
        zeros("u16", 3)
    ]);
    let prelude = "@table = addrspace(4) constant [4 x i16] [i16 1, i16 2, i16 4, i16 8]";
    let text = kernel(prelude, "i8 %byte, <3 x i16> %v, {i8, i64} %s, global* %a", code);
    assert_runs_as_interpreted(&text, &launch_of(3, 3, args));
}

#[test]
fn lanes_that_return_before_a_barrier_store_first() {
    let code = "%p = getelementptr i32, local* @lds, i32 %id  %stays = icmp eq i32 %id, 0
        br i1 %stays, label %wait, label %leave
      leave: store i32 7, local* %p  ret void
      wait: fence syncscope(\"workgroup\") release  call void @llvm.amdgcn.s.barrier()
        fence syncscope(\"workgroup\") acquire
        %q = getelementptr i32, local* %p, i32 1  %x = load i32, local* %q  store i32 %x, global* %a";
    let prelude =
        "@lds = addrspace(3) global [2 x i32] undef  declare void @llvm.amdgcn.s.barrier()";
    for buffers in
        simulated(&kernel(prelude, "global* %a", code), &launch_of(2, 2, json!([zeros("u32", 1)])))
    {
        assert_eq!(buffers, json!([[7]]));
    }
}

#[test]
fn lds_is_reachable_after_a_write_to_a_variable_lane() {
    let code = "%lane = and i32 %u, 3
        %x = call i32 @llvm.amdgcn.writelane.i32(i32 %u, i32 %lane, i32 %id)
        %p = getelementptr i32, local* @shared, i32 %id  store volatile i32 %x, local* %p
        %y = load volatile i32, local* %p
        %q = getelementptr i32, global* %a, i32 %id  store i32 %y, global* %q";
    let text = kernel("@shared = addrspace(3) global [4 x i32] poison", "global* %a, i32 %u", code);
    let arguments = json!([zeros("u32", 4), {"kind": "value", "type": "u32", "data": [41]}]);
    for buffers in simulated(&text, &launch_of(4, 4, arguments)) {
        assert_eq!(buffers[0], json!([0, 41, 2, 3]));
    }
}

#[test]
fn no_product_is_fused_across_an_arithmetic_fence() {
    let code = "%m = fmul contract float %x, %x  %n = fneg float %m
        %f = call float @llvm.arithmetic.fence.f32(float %n)  %r = fadd contract float %f, %y";
    let x = 1.0 + f32::EPSILON;
    let sides = [x, x * x].map(|side| buffer("u32", [side.to_bits().into()]));
    for buffers in simulated(&elementwise("", "float", code), &launch_of(1, 1, json!(sides))) {
        assert_eq!(buffers[0], json!([0]));
    }
}

#[test]
fn rounding_to_an_integer_breaks_ties_as_its_name_says() {
    let floats = json!({"kind": "buffer", "type": "f64", "data": [2.5, -2.5, 3.5, 1e10]});
    let launch = launch_of(2, 2, json!([zeros("i64", 4), floats]));
    for (name, expected) in
        [("llround", [3, -3, 4, 1e10 as i64]), ("lrint", [2, -2, 4, 1e10 as i64])]
    {
        let code = format!(
            "%f = bitcast <2 x i64> %y to <2 x double>
             %r = call <2 x i64> @llvm.{name}.v2i64.v2f64(<2 x double> %f)"
        );
        for buffers in simulated(&elementwise("", "<2 x i64>", &code), &launch) {
            assert_eq!(buffers[0], json!(expected));
        }
    }
}
