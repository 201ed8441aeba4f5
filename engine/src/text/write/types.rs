//! Writes attributes, and types as the names of intrinsics have them.

use crate::ir::{Attribute, Attributes, Type, TypeKind, Types, print_type};
use crate::semantics::sign_extended;
use crate::text::escape::push_quoted;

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
