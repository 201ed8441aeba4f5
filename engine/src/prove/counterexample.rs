//! A refutation, in terms that a person can check by hand.

use std::fmt;

use super::form::Kind;
use super::instance::Instance;
use super::side::{Behaviour, Given};
use crate::ir::{Type, TypeKind};
use crate::op::{Scalar, conditions};

/// Inputs on which an arm's result does what its pattern cannot.
#[derive(Clone, Debug)]
pub struct Counterexample {
    /// Each is a label and a value.
    rows: Vec<(String, String)>,
}

impl Counterexample {
    pub(super) fn new(
        instance: &Instance<'_>,
        given: &Given,
        old: &Behaviour,
        new: &Behaviour,
    ) -> Counterexample {
        let mut rows = Vec::new();
        for (id, node) in instance.form.nodes.iter().enumerate() {
            let values = &given.values[id];
            match node.kind {
                Kind::Input(name) | Kind::Constant(name) => rows.push((name.into(), set(values))),
                Kind::Computed(slot) if !values.is_empty() => {
                    rows.push((format!("const block {}", slot + 1), set(values)));
                }
                Kind::Apply(op, _, flags)
                    if id <= instance.form.pattern && instance.flags(id) != flags.fixed =>
                {
                    rows.push((format!("flags of {op}"), format!("{:?}", instance.flags(id))));
                }
                _ => {}
            }
        }
        let mode = instance.mode;
        let departures = [
            (mode.flush_f32, "float denormals are flushed"),
            (mode.flush_f16_f64, "half and double denormals are flushed"),
            (mode.flush_f32 && !mode.flushes_outputs(32), "only operands are flushed"),
            (mode.flush_f32 && !mode.flushes_inputs(32), "only results are flushed"),
            (!mode.ieee, "IEEE mode is off"),
        ];
        rows.extend(departures.iter().filter(|it| it.0).map(|it| ("mode".into(), it.1.into())));
        let (pattern, result) = if instance.is_reversed { (new, old) } else { (old, new) };
        rows.push(("the pattern gives".into(), outcome(pattern)));
        rows.push(("the result gives".into(), outcome(result)));
        if old.state != new.state {
            rows.push(("side effects".into(), "differ".into()));
        }
        if instance.is_reversed {
            rows.push(("so".into(), "the arm holds one way only, and is not `equal`".into()));
        }
        Counterexample { rows }
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.rows.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
        self.rows.iter().try_for_each(|(label, value)| writeln!(f, "    {label:>width$}: {value}"))
    }
}

fn outcome(side: &Behaviour) -> String {
    if side.undefined.is_true() { "undefined behaviour".into() } else { set(&side.seen) }
}

fn set(copies: &[Scalar]) -> String {
    let mut texts: Vec<String> = copies.iter().map(value).collect();
    texts.dedup();
    match &texts[..] {
        [only] => only.clone(),
        _ => format!("undef, seen as {}", texts.join(" and then as ")),
    }
}

fn value(scalar: &Scalar) -> String {
    let Scalar { ty, bits, poison } = *scalar;
    let (raw, signed) = (bits.known().unwrap_or(0), bits.known_signed().unwrap_or(0));
    match ty.kind() {
        TypeKind::Void => "nothing".into(),
        _ if poison.is_true() => format!("{ty} poison"),
        TypeKind::Condition => conditions(ty).find(|it| it.0 == raw).map_or("?", |it| it.1).into(),
        TypeKind::Float(_) if bits.is_signalling().is_true() => {
            format!("{ty} signalling NaN ({raw:#x})")
        }
        TypeKind::Float(32) => format!("{ty} {:?} ({raw:#x})", f32::from_bits(raw as u32)),
        TypeKind::Float(_) => format!("{ty} {:?} ({raw:#x})", bits.known_float().unwrap_or(0.0)),
        _ if ty == Type::I1 => format!("i1 {}", raw == 1),
        _ if (0..10).contains(&signed) => format!("{ty} {signed}"),
        _ => format!("{ty} {signed} ({raw:#x})"),
    }
}
