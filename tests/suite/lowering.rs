//! What preparation and legalization make of a kernel, run in the simulator.

use std::fmt::Write;

use eggfold::launch::Launch;
use serde_json::{Value as Json, json};

use crate::chips::{CHIPS, simulate};
use crate::support::{interpret, launch_of, parse};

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
    let mut random = fastrand::Rng::with_seed(seed);
    let mut below = move |bound: u64| random.u64(..bound);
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
