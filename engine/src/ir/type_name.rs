//! Writes types as LLVM IR does, for the printer and for the verifier's messages.
//!
//! It takes a type and its module's table, and gives text.

use super::{Compound, Type, TypeKind, Types};

/// Writes a type that `types` describes.
pub fn print_type(types: &Types, ty: Type) -> String {
    let mut out = String::new();
    push_type(&mut out, types, ty);
    out
}

pub(crate) fn push_type(out: &mut String, types: &Types, ty: Type) {
    if let Some(lanes) = ty.lanes() {
        return push_sequence(out, types, ["<", ">"], lanes.into(), ty.element());
    }
    match (ty.kind(), types.get(ty)) {
        (TypeKind::Int(bits), _) | (_, Some(&Compound::WideInt(bits))) => {
            out.push('i');
            push_number(out, bits.into());
        }
        (TypeKind::Float(32), _) => out.push_str("float"),
        (TypeKind::Pointer(space @ 1..), _) => {
            out.push_str("ptr addrspace(");
            push_number(out, space.into());
            out.push(')');
        }
        (_, None) => out.push_str(&ty.to_string()),
        (_, Some(&Compound::Array { element, length })) => {
            push_sequence(out, types, ["[", "]"], length, element);
        }
        (_, Some(&Compound::Vector { element, lanes, scalable })) => {
            let open = if scalable { "<vscale x " } else { "<" };
            push_sequence(out, types, [open, ">"], lanes.into(), element);
        }
        (_, Some(Compound::Struct { name: Some(name), .. })) => out.extend(["%", name]),
        (_, Some(Compound::Struct { fields, packed, .. })) => {
            out.push_str(&struct_body(types, fields, *packed));
        }
        (_, Some(Compound::Function(signature))) => {
            push_type(out, types, signature.result);
            let params = signature.params.iter().map(|&param| print_type(types, param));
            let params: Vec<_> = params.chain(signature.variadic.then(|| "...".into())).collect();
            out.extend([" (", &params.join(", "), ")"]);
        }
        (_, Some(Compound::OtherFloat(keyword, _))) => out.push_str(keyword),
        (_, Some(Compound::Opaque(text))) => out.push_str(text),
    }
}

fn push_sequence(out: &mut String, types: &Types, brackets: [&str; 2], count: u64, element: Type) {
    out.push_str(brackets[0]);
    push_number(out, count);
    out.push_str(" x ");
    push_type(out, types, element);
    out.push_str(brackets[1]);
}

pub(crate) fn struct_body(types: &Types, fields: &[Type], packed: bool) -> String {
    let fields: Vec<_> = fields.iter().map(|&field| print_type(types, field)).collect();
    let body = if fields.is_empty() { "{}".into() } else { format!("{{ {} }}", fields.join(", ")) };
    if packed { format!("<{body}>") } else { body }
}

/// Several times faster than `write!`, which the printer would otherwise spend its time in.
pub(crate) fn push_number(out: &mut String, mut number: u64) {
    let mut digits = [0; 20];
    let mut start = digits.len();
    while start == digits.len() || number > 0 {
        start -= 1;
        digits[start] = b'0' + (number % 10) as u8;
        number /= 10;
    }
    out.extend(digits[start..].iter().map(|&digit| char::from(digit)));
}
