//! Selection and legalization rules whose results no chip can run. Most of them would be proved.

use eggfold::amdgpu::prelude::*;
use eggfold::ir::{Constant, Kind, Module, Type, Value, ValueId};
use eggfold::op::{Op, TypeExpr};
use rayon::prelude::*;

use super::{CHIPS, compile, compiler, interpret, kernel, simulate};

#[select]
fn scalar_unit_for_all(root: I32) -> I32 {
    match root {
        mul(x, y) => s_mul_i32(x, y),
        select(c, x, y) => s_cselect_b32(x, y, c),
    }
}

#[select]
fn dword_logic_at_any_width<T: Int>(root: V<T>) -> V<T> {
    match root {
        and(x, y) => v_and_b32(x, y),
        xor(x, y) => s_xor_b32(x, y),
    }
}

#[select]
fn variable_in_a_constant_field(root: I32) -> I32 {
    match root {
        mul(x, y) => v_mul_lo_u32(x, s_movk_i32(y)),
        trunc(lshr(x @ I64, _)) => subregister(x, low(x)),
    }
}

#[select]
fn mask_as_a_dword(root: I32) -> I32 {
    match root {
        zext(c @ I1) => zero_extended(c),
    }
}

#[select]
fn wrapper_left_over(root: I32) -> I32 {
    match root {
        mul(x, y) => add(operand_nobody_selects(x), y),
    }
}

#[op(cost = 0)]
fn operand_nobody_selects(a: I32) -> I32 {
    a
}

#[select]
fn instructions_of_some_chips(root: I32) -> I32 {
    match root {
        add(add(x, y), z) => v_add3_u32(x, y, z),
        xor(x, y) => pk_add(pk_sub(v_xor_b32(x, y), x), x),
        uadd_sat(x, y) => v_add_u32_clamp(x, y),
    }
}

#[select]
fn alu_on_a_vector(root: Void) -> Void {
    match root {
        store_global(a, x @ I32, policy @ Const) if x.size() == 64 => {
            global_store_dwordx2(global_address(a), v_mov_b32(x), policy)
        }
    }
}

#[legalize]
fn expansions_in_a_circle(root: I32) -> I32 {
    match root {
        mul(x, y) => sub(0, mul(x, sub(0, y))),
        sub(0, sub(0, x)) => x,
        and(x, y) => xor(or(x, y), xor(x, y)),
        or(x, y) => xor(and(x, y), xor(x, y)),
    }
}

/// Programs that those rules match.
const PROGRAMS: [&str; 6] = [
    "%m = mul i32 %x, %s; %c = icmp ult i32 %x, 7; %r = select i1 %c, i32 %m, i32 %s",
    "%w = zext i32 %x to i64; %b = mul i64 %w, u0x123456789; %t = sext i32 %s to i64
     %h = shl i64 %t, 33; %n = sub i64 0, %h; %a = and i64 %b, %n; %y = xor i64 %a, %h
     %z = lshr i64 %y, 31; %r = trunc i64 %z to i32",
    "%a = icmp ult i32 %x, 7; %b = icmp ugt i32 %x, 4; %t = trunc i32 %x to i1
     %c = and i1 %a, %b; %d = xor i1 %c, %t; %r = zext i1 %d to i32",
    "%a = add i32 %x, %s; %b = add i32 %a, %id; %c = xor i32 %b, %s
     %r = call i32 @llvm.uadd.sat.i32(i32 %c, i32 -20)",
    "%far = getelementptr <2 x i32>, ptr addrspace(1) %p, i32 0
     %u = insertelement <2 x i32> splat (i32 9), i32 %s, i32 0
     store volatile <2 x i32> %u, ptr addrspace(1) %far; %r = or i32 %x, %s",
    "%a = and i32 %x, %s; %r = or i32 %a, %id",
];

#[test]
fn what_a_chip_cannot_run_is_not_chosen() {
    let rules = [
        "scalar_unit_for_all",
        "dword_logic_at_any_width",
        "variable_in_a_constant_field",
        "mask_as_a_dword",
        "wrapper_left_over",
        "instructions_of_some_chips",
        "alu_on_a_vector",
        "expansions_in_a_circle",
    ];
    for chip in CHIPS {
        // The rules' instructions are free, so that only their legality keeps them out.
        let base = compiler(chip, &rules);
        let cheap = compiler(chip, &rules).adjust_cost(|graph, id, cost| {
            if FREE.contains(&graph.node(id).op()) { 0 } else { cost }
        });
        for (code, compiler) in PROGRAMS.iter().flat_map(|code| [(code, &base), (code, &cheap)]) {
            let module = kernel(code);
            let assembly =
                compiler.compile(&module).unwrap_or_else(|it| panic!("{it}\n{code}")).assembly;
            // The lanes of the fifth program overwrite each other's results.
            if !code.contains("volatile") {
                assert_eq!(simulate(&assembly), interpret(&module), "{code}\n{assembly}");
            }
        }
    }
}

const FREE: [Op; 9] = [
    s_mul_i32::OP,
    s_cselect_b32::OP,
    v_and_b32::OP,
    s_xor_b32::OP,
    s_movk_i32::OP,
    pk_add::OP,
    pk_sub::OP,
    v_add_u32_clamp::OP,
    v_mov_b32::OP,
];

#[select]
fn address_as_a_value(root: I32) -> I32 {
    match root {
        add(x, c @ Const) => displaced(x, c),
    }
}

#[select]
fn constant_too_wide(root: I32) -> I32 {
    match root {
        mul(x, c @ Const) => s_mulk_i32(x, c),
    }
}

#[legalize]
fn expansion_without_end(root: I32) -> I32 {
    match root {
        udiv(x, y) => udiv(sub(add(x, y), y), y),
    }
}

#[legalize]
fn expansion_that_doubles(root: I32) -> I32 {
    match root {
        udiv(x, y) => umin(udiv(add(x, y), y), udiv(xor(x, 1), add(x, y))),
    }
}

#[test]
fn what_cannot_be_avoided_is_an_error() {
    for (rule, code, expected) in [
        (
            "address_as_a_value",
            "%r = add i32 %x, 4",
            "selected `displaced` where `global_store_dword` cannot",
        ),
        (
            "expansion_that_doubles",
            "%a = mul i32 %x, %x; %q = udiv i32 %a, %s; %b = sdiv i32 %q, %id; %r = xor i32 %b, %a",
            "`expansion_that_doubles` expands its own results",
        ),
        ("constant_too_wide", "%r = mul i32 %s, 1234567", "its constant does not fit 16 bits"),
    ] {
        let cheap = |graph: &eggfold::egraph::Graph, id, cost| {
            if graph.node(id).op() == s_mulk_i32::OP { 0 } else { cost }
        };
        let error =
            compiler("gfx900", &[rule]).adjust_cost(cheap).compile(&kernel(code)).unwrap_err();
        assert!(error.message.contains(expected), "{error}");
    }
}

#[test]
fn an_expansion_without_end_is_cut_off() {
    let module = kernel("%q = udiv i32 %x, %s; %r = add i32 %q, %id");
    let assembly = compile(&module, "gfx900", &["expansion_without_end"]).unwrap();
    assert_eq!(simulate(&assembly), [0, 3, 53, 4]);
}

/// A function that gives `outer` on random operands, one of which may be `inner` on others. There is
/// none if an op takes a type that is not among these.
fn misuse(outer: Op, inner: Op, random: &mut fastrand::Rng) -> Option<Module> {
    const TYPES: [&str; 8] = ["i1", "i8", "i16", "i32", "i64", "half", "float", "double"];
    let params = TYPES.map(|ty| format!("{ty} inreg, {ty}")).join(", ");
    let source = format!("define void @f({params}) {{\n ret void\n}}");
    let mut module = eggfold::text::parse(&source).unwrap();
    let body = module.body_mut(module.find("f")?)?;
    let params: Vec<Type> = body.values[..2 * TYPES.len()].iter().map(|it| it.ty).collect();
    let mut last: Option<ValueId> = None;
    for op in [inner, outer] {
        let earlier = last.map(|id| body[id].ty).filter(|&ty| ty != Type::VOID);
        let generics = [(); 8].map(|()| {
            let any = params[random.usize(..params.len())];
            earlier.filter(|_| random.bool()).unwrap_or(any)
        });
        let concrete = |ty: &TypeExpr| match *ty {
            TypeExpr::Exact(ty) => Some(ty),
            TypeExpr::Variable(index, class) => generics[index.into()..]
                .iter()
                .chain(&params)
                .copied()
                .find(|&it| class.contains(it)),
            _ => None,
        };
        let mut types: Vec<Type> = op.signature().iter().map(concrete).collect::<Option<_>>()?;
        let result = types.pop()?;
        let mut operands = Vec::new();
        for (index, ty) in types.into_iter().enumerate() {
            let bits = random.u128(..) >> random.u32(64..128) & ((1 << ty.scalar_bits()) - 1);
            operands.push(match last.filter(|&id| body[id].ty == ty && random.u8(..4) > 0) {
                _ if random.u8(..8) < if op.is_immediate(index) { 7 } else { 2 } => {
                    body.add_constant(ty, Constant::Bits(bits))
                }
                Some(id) => id,
                None => ValueId::new(params.iter().position(|&it| it == ty)? + random.usize(..2)),
            });
        }
        let id = body.add(Value::new(Kind::Op(op), result, &operands));
        let instructions = &mut body.blocks[0].instructions;
        instructions.insert(instructions.len() - 1, id);
        last = Some(id);
    }
    let end = *body.blocks[0].instructions.last()?;
    let ty = body[last?].ty;
    body[end].operands.extend(last.filter(|_| ty != Type::VOID));
    let function = module.find("f")?;
    module[function].function_mut()?.result = ty;
    Some(module)
}

/// A rule can build any op on any operands, so this does the same without one.
#[test]
fn no_use_of_a_machine_op_panics() {
    let mut ops: Vec<Op> = Op::all().filter(|op| op.is_machine() && op.arity() <= 4).collect();
    ops.sort();
    let is_row = |op: &&Op| {
        ["v_", "s_", "ds_", "flat_", "global_", "buffer_", "scratch_"]
            .iter()
            .any(|prefix| op.name().starts_with(prefix))
    };
    let pseudos: Vec<Op> = ops.iter().filter(|op| !is_row(op)).copied().collect();
    let compilers = CHIPS.map(|chip| compiler(chip, &[]));
    let seeds = std::env::var("EGGFOLD_MISUSES").map_or(4 * ops.len(), |it| it.parse().unwrap());
    let is_compiled = |&seed: &usize| {
        let random = &mut fastrand::Rng::with_seed(seed as u64);
        let mut pair = [ops[seed / 2 % ops.len()], *random.choice(&ops).unwrap()];
        for op in &mut pair[seed % 2..] {
            *op = if random.u8(..3) == 0 { *random.choice(&pseudos).unwrap() } else { *op };
        }
        let compiler = &compilers[random.usize(..CHIPS.len())];
        let compile =
            || misuse(pair[0], pair[1], random).is_some_and(|it| compiler.compile(&it).is_ok());
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(compile))
            .unwrap_or_else(|_| panic!("seed {seed}: {pair:?}"))
    };
    let compiled = (0..seeds).into_par_iter().filter(is_compiled).count();
    assert!(compiled > seeds / 8, "only {compiled} of {seeds} were compiled");
}
