//! Writes lists of attributes. It also takes an op with its types, and gives the name of the
//! intrinsic that it is written as.

use crate::ir::{Attribute, Attributes, Type, TypeKind, Types, print_type};
use crate::op::{Op, Spelling};
use crate::semantics::sign_extended;
use crate::text::escape::push_quoted;

/// The name of the function that an op is written as a call to, at these types.
pub(crate) fn intrinsic_name(types: &Types, op: Op, operands: &[Type], result: Type) -> String {
    let mut name = match op.spelling() {
        Spelling::Intrinsic(pattern) => pattern.replace("{r}", &mangle(result)),
        _ => operands
            .iter()
            .chain([&result])
            .fold(format!("eggfold.{op}"), |name, &ty| format!("{name}.{}", mangle(ty))),
    };
    for (index, &field) in types.fields(result).unwrap_or_default().iter().enumerate() {
        name = name.replace(&format!("{{r{index}}}"), &mangle(field));
    }
    for (index, &operand) in operands.iter().enumerate() {
        name = name.replace(&format!("{{{index}}}"), &mangle(operand));
    }
    name
}

/// A type as the name of an overloaded intrinsic has it.
fn mangle(ty: Type) -> String {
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
