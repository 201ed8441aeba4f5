//! Writes drafts as Rust.
//!
//! It takes a draft, and gives a function as a person would write it: with short names, with `not`
//! and `neg`, and with a type only where rustc could not infer it.

use std::fmt::Write;

use super::condition::Condition;
use super::cut::MOST_INPUTS;
use super::draft::{Draft, literal};
use super::expr::{Expr, Form};
use super::formula::NAMES;
use crate::ir::{Type, TypeKind};
use crate::op::{Flags, Op, TypeExpr, conditions};
use crate::ops;
use crate::pattern::TermKind;
use crate::rule::Stage;

const INPUTS: [&str; MOST_INPUTS] = ["x", "y", "z", "w"];
const PARTS: [&str; 6] = ["t", "u", "v", "r", "s", "q"];
const TYPES: [&str; 8] = ["T", "U", "W", "X", "Y", "Z", "R", "S"];
const COLUMNS: usize = 100;

/// Text, or a call that can be broken into one operand a line.
struct Piece {
    head: String,
    operands: Option<Vec<Piece>>,
}

impl Piece {
    fn text(text: impl Into<String>) -> Piece {
        Piece { head: text.into(), operands: None }
    }

    fn flat(&self) -> String {
        let Some(operands) = &self.operands else { return self.head.clone() };
        let operands: Vec<String> = operands.iter().map(Piece::flat).collect();
        format!("{}({})", self.head, operands.join(", "))
    }

    fn lines(&self, indent: usize) -> String {
        match (&self.operands, self.flat()) {
            (Some(operands), flat) if indent + flat.len() >= COLUMNS => {
                let line =
                    |it: &Piece| format!("{:1$}{2},\n", "", indent + 4, it.lines(indent + 4));
                let operands: String = operands.iter().map(line).collect();
                format!("{}(\n{operands}{:indent$})", self.head, "")
            }
            (_, flat) => flat,
        }
    }
}

fn capitalized(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}

fn number(ty: Type, bits: u128) -> String {
    match literal(ty, bits) {
        _ if ty == Type::I1 => (bits == 1).to_string(),
        _ if ty.kind() == TypeKind::Condition => {
            conditions(ty).find(|it| it.0 == bits).map_or(String::new(), |it| match it.1 {
                "true" => "Always".into(),
                "false" => "Never".into(),
                keyword => capitalized(keyword),
            })
        }
        TermKind::Float(value) => format!("{:?}", f64::from_bits(value)),
        TermKind::Int(value) if value.abs() > 200 => {
            format!("{}{:#x}", if value < 0 { "-" } else { "" }, value.abs())
        }
        TermKind::Int(value) => value.to_string(),
        _ => String::new(),
    }
}

struct Writer<'a> {
    draft: &'a Draft,
    named_parts: Vec<usize>,
    /// The names that have been written, whose types rustc knows.
    bound: Vec<Form>,
    parts: usize,
    is_pattern: bool,
    /// Whether to give the types that rustc needs.
    is_typed: bool,
}

impl<'a> Writer<'a> {
    /// The pattern and the result.
    fn sides(draft: &'a Draft, is_typed: bool) -> [Piece; 2] {
        let named_parts = draft.named_parts();
        let mut writer =
            Writer { draft, named_parts, bound: Vec::new(), parts: 0, is_pattern: true, is_typed };
        let pattern = writer.piece(&draft.pattern, true);
        writer.is_pattern = false;
        [pattern, writer.piece(&draft.result, true)]
    }

    fn part_name(&self, part: usize) -> Option<&'static str> {
        self.named_parts.iter().position(|&named| named == part).map(|rank| PARTS[rank])
    }

    /// Whether rustc can tell the type of an expression from what is under it.
    fn shows_type(&self, expr: &Expr) -> bool {
        let Some(op) = expr.op() else {
            return self.bound.contains(&expr.form) || matches!(expr.form, Form::Part(_));
        };
        let own = op.signature()[op.arity()];
        let mut operands = op.signature().iter().zip(expr.operands());
        matches!(own, TypeExpr::Exact(_))
            || operands.any(|it| *it.0 == own && self.shows_type(it.1))
    }

    /// `is_known` says that its place gives it a type.
    fn piece(&mut self, expr: &Expr, is_known: bool) -> Piece {
        let needs_type = self.is_typed && !is_known && !self.shows_type(expr);
        let ty = type_name(self.draft, expr.ty);
        let is_new = !self.bound.contains(&expr.form);
        if matches!(expr.form, Form::Input(_) | Form::Named(_)) {
            self.bound.push(expr.form.clone());
        }
        Piece::text(match &expr.form {
            &Form::Input(index) if needs_type => format!("{} @ {ty}", INPUTS[index]),
            &Form::Input(index) if self.is_typed && self.is_unused(index) => "_".into(),
            &Form::Input(index) => INPUTS[index].into(),
            &Form::Named(index) if needs_type => format!("{} @ Const::<{ty}>", NAMES[index]),
            &Form::Named(index) if is_new => format!("{} @ Const", NAMES[index]),
            &Form::Named(index) => NAMES[index].into(),
            &Form::Part(part) => self.part_name(part).unwrap_or("root").into(),
            &Form::Literal(bits) => number(expr.ty, bits),
            Form::Computed(formula) => {
                format!("const {{ {} }}", formula.text(&|name| width_of(self.draft, name)))
            }
            Form::Apply(op, flags, _) => return self.call(expr, *op, *flags, needs_type),
        })
    }

    fn is_unused(&self, input: usize) -> bool {
        let Draft { pattern, result, guard, .. } = self.draft;
        let is_asked = |&it: &Condition| {
            let text = condition(self.draft, it);
            text.split(|letter: char| !letter.is_alphanumeric()).any(|word| word == INPUTS[input])
        };
        pattern.count(&Form::Input(input)) + result.count(&Form::Input(input)) == 1
            && !guard.iter().any(is_asked)
    }

    fn call(&mut self, expr: &Expr, op: Op, flags: Flags, needs_type: bool) -> Piece {
        let name = self.part_name(self.parts).filter(|_| self.is_pattern);
        self.parts += 1;
        let (signature, operands) = (op.signature(), expr.operands());
        let own = signature[op.arity()];
        let is_number =
            |at: &usize| matches!(operands[*at].form, Form::Literal(_) | Form::Computed(_));
        // For each generic type, the operand that shows it or is to be given it.
        let mut givers = Vec::new();
        let mut explicit = None;
        for (at, declared) in signature.iter().enumerate() {
            let is_open = if *declared == own { needs_type } else { true };
            if is_open
                && !matches!(declared, TypeExpr::Exact(_))
                && !signature[..at].contains(declared)
            {
                let alike = || (0..op.arity()).filter(|&it| signature[it] == *declared);
                let shown = alike().find(|&it| self.shows_type(&operands[it]));
                match shown.or_else(|| alike().find(|it| !is_number(it))) {
                    Some(giver) => givers.push(giver),
                    None => explicit = Some(operands.get(at).unwrap_or(expr).ty),
                }
            }
        }
        let is = |at: usize, value: i32| {
            operands[at].bits().is_some_and(|it| it.equals(value).is_true())
        };
        let (short, skipped) = match explicit {
            None if op == ops::xor::OP && is(1, -1) => ("not", Some(1)),
            None if op == ops::sub::OP && is(0, 0) => ("neg", Some(0)),
            _ => (op.name(), None),
        };
        let mut head = name.map_or(String::new(), |name| format!("{name} @ ")) + short;
        if let Some(ty) = explicit.filter(|_| self.is_typed) {
            // A three-way comparison names the type of its operands too.
            let rest = if [ops::ucmp::OP, ops::scmp::OP].contains(&op) { ", _" } else { "" };
            _ = write!(head, "::<{}{rest}>", type_name(self.draft, ty));
        }
        let written = (0..op.arity()).filter(|&at| Some(at) != skipped);
        let mut pieces: Vec<Piece> =
            written.map(|at| self.piece(&operands[at], !givers.contains(&at))).collect();
        if !flags.is_empty() {
            let names: Vec<String> = flags.keywords().map(capitalized).collect();
            pieces.push(Piece::text(format!("[{}]", names.join(", "))));
        }
        Piece { head, operands: Some(pieces) }
    }
}

fn type_name(draft: &Draft, ty: Type) -> String {
    match draft.generic.iter().position(|&generic| generic == ty) {
        Some(index) => TYPES[index].into(),
        None => format!("{}{}", if ty.is_float() { "F" } else { "I" }, ty.scalar_bits()),
    }
}

/// Whether rules have a name for each of its types that is not generic.
pub(super) fn can_be_written(draft: &Draft) -> bool {
    let is_named = |ty: &Type| matches!(ty.scalar_bits(), 1 | 8 | 16 | 32 | 64);
    draft.generic.len() <= TYPES.len()
        && draft.pattern.types().iter().all(|ty| is_named(ty) || draft.generic.contains(ty))
}

fn width_of(draft: &Draft, name: usize) -> Option<u32> {
    Some(draft.constants[name].width()).filter(|&it| !draft.generic.contains(&Type::int(it)))
}

/// What [`Condition::ask`] does.
fn condition(draft: &Draft, condition: Condition) -> String {
    let (width, not) = (|name| width_of(draft, name), |holds| if holds { "" } else { "!" });
    match condition {
        Condition::Nonnegative(x) => format!("nonnegative({})", INPUTS[x]),
        Condition::FitsUnsigned(x, bits) => format!("fits_unsigned({}, {bits})", INPUTS[x]),
        Condition::FitsSigned(x, bits) => format!("fits_signed({}, {bits})", INPUTS[x]),
        Condition::Aligned(x, bits) => format!("known_zeros({}).zext({bits}) == -1", INPUTS[x]),
        Condition::NeverNan(x) => format!("never_in({}, 0b11)", INPUTS[x]),
        Condition::NeverSignalling(x) => format!("never_in({}, 0b01)", INPUTS[x]),
        Condition::NeverUndef(x) => format!("never_undef({})", INPUTS[x]),
        Condition::Wider(x, bits) => format!("{}.width() > {bits}", INPUTS[x]),
        Condition::Holds(test) => test.text(&width),
        Condition::Is { name, value } => match value.text(&width) {
            text if text.contains(['&', '|', '^', '<', '>']) => {
                format!("{} == ({text})", NAMES[name])
            }
            text => format!("{} == {text}", NAMES[name]),
        },
        Condition::Denormals { width, are_flushed: true } => {
            format!("root.mode().flushes_both_ways({width})")
        }
        Condition::Denormals { width, .. } => format!("!root.mode().flushes({width})"),
        Condition::Ieee(wanted) => format!("{}root.mode().ieee", not(wanted)),
        Condition::Scalar(wanted) => format!("{}scalar(root)", not(wanted)),
    }
}

/// A name that tells the first ops of the pattern, and the last of the result.
pub(super) fn name(draft: &Draft) -> String {
    let mut ops: Vec<&str> = Vec::new();
    for name in draft.pattern.parts().iter().filter_map(|part| part.op()).map(Op::name) {
        ops.extend((!ops.contains(&name) && ops.len() < 3).then_some(name));
    }
    let result = match draft.result.form {
        Form::Apply(op, ..) => op.name(),
        Form::Input(_) | Form::Part(_) => "operand",
        _ => "constant",
    };
    match &ops[..] {
        [root, inner @ ..] if !inner.is_empty() => {
            format!("{root}_of_{}_to_{result}", inner.join("_"))
        }
        _ => format!("{}_to_{result}", ops.join("_")),
    }
}

/// A draft with literals, as lines of a doc comment.
pub(super) fn example(draft: &Draft) -> String {
    let [pattern, result] = Writer::sides(draft, false);
    let text = format!("```text\n{}\n=> {}\n```", pattern.lines(4), result.lines(7));
    let lines =
        text.lines().map(|line| format!("/// {}\n", line.strip_prefix("    ").unwrap_or(line)));
    lines.collect()
}

/// The rule, without its doc comment.
pub(super) fn function(draft: &Draft, stage: Stage, name: &str) -> String {
    let [pattern, result] = Writer::sides(draft, true);
    let conjuncts: Vec<String> = draft.guard.iter().map(|&it| condition(draft, it)).collect();
    let guard = conjuncts.join(" && ");
    let head =
        if guard.is_empty() { pattern.flat() } else { format!("{} if {guard}", pattern.flat()) };
    let block = format!("{{\n            {}\n        }}", result.lines(12));
    let arm = match (8 + head.len(), result.flat()) {
        (used, flat) if used + flat.len() + 5 <= COLUMNS => format!("{head} => {flat},"),
        (used, _) if used + 5 <= COLUMNS => format!("{head} => {block}"),
        (used, flat) if guard.is_empty() && used >= COLUMNS && flat.len() + 14 <= COLUMNS => {
            format!("{} => {flat},", pattern.lines(8))
        }
        _ if guard.is_empty() => format!("{} => {block}", pattern.lines(8)),
        _ => {
            let and = if guard.len() + 18 <= COLUMNS { " && " } else { "\n                && " };
            format!(
                "{}\n            if {} =>\n        {block}",
                pattern.lines(8),
                conjuncts.join(and)
            )
        }
    };
    let bound = |&ty: &Type| {
        format!("{}: {}", type_name(draft, ty), if ty.is_float() { "Float" } else { "Int" })
    };
    let bounds: Vec<String> = draft.generic.iter().map(bound).collect();
    let generics =
        if bounds.is_empty() { String::new() } else { format!("<{}>", bounds.join(", ")) };
    let root = match type_name(draft, draft.pattern.ty) {
        name if draft.generic.contains(&draft.pattern.ty) => format!("V<{name}>"),
        name => name,
    };
    format!(
        "#[{stage}]\nfn {name}{generics}(root: {root}) -> {root} {{\n    match root {{\n        {arm}\n    }}\n}}\n"
    )
}
