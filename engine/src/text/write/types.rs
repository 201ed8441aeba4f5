//! Types and attributes.

use super::push_number;
use crate::ir::{Attribute, Attributes, Compound, Type, TypeKind, Types};
use crate::semantics::sign_extended;
use crate::text::escape::push_quoted;

/// Writes a type that `types` describes.
pub fn print_type(types: &Types, ty: Type) -> String {
    let mut out = String::new();
    push_type(&mut out, types, ty);
    out
}

pub(super) fn push_type(out: &mut String, types: &Types, ty: Type) {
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

pub(in crate::text) fn struct_body(types: &Types, fields: &[Type], packed: bool) -> String {
    let fields: Vec<_> = fields.iter().map(|&field| print_type(types, field)).collect();
    let body = if fields.is_empty() { "{}".into() } else { format!("{{ {} }}", fields.join(", ")) };
    if packed { format!("<{body}>") } else { body }
}

/// A type as the name of an overloaded intrinsic has it.
pub(super) fn mangle(ty: Type) -> String {
    let lanes = ty.lanes().map(|lanes| format!("v{lanes}")).unwrap_or_default();
    match ty.kind() {
        TypeKind::Float(bits) => format!("{lanes}f{bits}"),
        TypeKind::Pointer(space) => format!("{lanes}p{space}"),
        _ => format!("{lanes}{}", ty.element()),
    }
}

pub(super) fn push_attributes(
    out: &mut String,
    types: &Types,
    attributes: &Attributes,
    in_group: bool,
) {
    for (index, attribute) in attributes.iter().enumerate() {
        out.push_str(if index == 0 { "" } else { " " });
        out.push_str(attribute.keyword().unwrap_or(""));
        match attribute {
            Attribute::Flag(_) => {}
            Attribute::Number(keyword, number) => out.push_str(&match *keyword {
                "align" | "alignstack" if in_group => format!("={number}"),
                "align" => format!(" {number}"),
                _ => format!("({number})"),
            }),
            Attribute::Type(_, ty) => out.extend(["(", &print_type(types, *ty), ")"]),
            Attribute::Range(ty, low, high) => {
                let [low, high] = [low, high].map(|&bound| sign_extended(bound, ty.scalar_bits()));
                out.push_str(&format!("({ty} {low}, {high})"));
            }
            Attribute::Text(_, text) => out.extend(["(", text, ")"]),
            Attribute::String(key, value) => {
                push_quoted(out, key);
                if !value.is_empty() {
                    out.push('=');
                    push_quoted(out, value);
                }
            }
        }
    }
}
