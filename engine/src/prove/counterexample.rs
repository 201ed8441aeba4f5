//! A refutation, in terms that a person can check by hand.

use std::fmt;

use super::form::Kind;
use super::instance::{Instance, OPAQUE, Vectors};
use super::meaning::{Value, memory};
use super::side::{Behaviour, Given};
use crate::ir::{Type, TypeKind};
use crate::memory::pointer::Pointer;
use crate::op::{Scalar, conditions};
use crate::semantics::Bits;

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
        let (mut rows, shown) = (Vec::new(), Shown { instance, given });
        for (id, node) in instance.form.nodes.iter().enumerate() {
            let values = &given.values[id];
            match node.kind {
                Kind::Input(_) if instance.ty(id) == Type::MEMORY => {}
                Kind::Input(name) | Kind::Constant(name) | Kind::Mask(name) => {
                    rows.push((name.into(), shown.set(id, values)));
                }
                Kind::Computed(slot) if !values.is_empty() => {
                    rows.push((format!("const block {}", slot + 1), shown.set(id, values)));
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
        rows.push(("the pattern gives".into(), shown.outcome(pattern)));
        rows.push(("the result gives".into(), shown.outcome(result)));
        if old.state != new.state {
            rows.push(("side effects".into(), "differ".into()));
        }
        if instance.is_reversed {
            rows.push(("so".into(), "the arm holds one way only, and is not `equal`".into()));
        }
        Counterexample { rows }
    }

    /// The same, with the reason why its two results are too far apart.
    pub(super) fn because(mut self, reason: String) -> Counterexample {
        self.rows.push(("and".into(), reason));
        self
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.rows.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
        self.rows.iter().try_for_each(|(label, value)| writeln!(f, "    {label:>width$}: {value}"))
    }
}

/// Writes values down.
struct Shown<'a> {
    instance: &'a Instance<'a>,
    given: &'a Given,
}

impl Shown<'_> {
    fn outcome(&self, side: &Behaviour) -> String {
        match side.undefined.is_true() {
            true => "undefined behaviour".into(),
            false => self.set(self.instance.form.pattern, &side.seen),
        }
    }

    fn set(&self, node: usize, copies: &[Value]) -> String {
        let mut texts: Vec<String> = copies.iter().map(|it| self.value(node, it)).collect();
        texts.dedup();
        match &texts[..] {
            [only] => only.clone(),
            _ => format!("undef, seen as {}", texts.join(" and then as ")),
        }
    }

    fn value(&self, node: usize, lanes: &[Scalar]) -> String {
        let list = |texts: &mut dyn Iterator<Item = String>| texts.collect::<Vec<_>>().join(", ");
        let each = || list(&mut lanes.iter().map(|it| self.lane(it)));
        match (lanes[0].ty, self.given.lanes.get(node)) {
            (Type::MEMORY, _) if lanes.len() == 1 => "memory as it was".into(),
            (Type::MEMORY, _) => {
                let byte = |it: &Scalar| self.lane(&Scalar { bits: it.bits.zext(8), ..*it });
                let write = |(address, bytes): (Bits, &[Scalar])| {
                    format!(
                        "[{}] at {:#x}",
                        list(&mut bytes.iter().map(byte)),
                        address.known().unwrap_or(0)
                    )
                };
                format!("memory with {}", list(&mut memory::writes(lanes).map(write)))
            }
            (OPAQUE, _) => format!("{{{}}}", each()),
            (_, Some(Some(_))) => format!("<{}>", each()),
            (ty, _) => match self.instance.vectors {
                Vectors::Alike(Some(count)) if ty.scalar_bits() > 0 => {
                    format!("{count} lanes of {}", each())
                }
                _ => each(),
            },
        }
    }

    fn lane(&self, lane: &Scalar) -> String {
        let known = |bits: Bits| bits.known().unwrap_or(0);
        match lane.ty {
            Type::EDGE => ["the first edge", "the second edge"][known(lane.bits) as usize].into(),
            OPAQUE if lane.poison.is_true() => "poison".into(),
            OPAQUE => format!("{:#x}", known(lane.bits)),
            ty if self.instance.address_width(ty).is_some() && !lane.poison.is_true() => {
                let Pointer { object, address } = Pointer::unpack(lane.bits);
                format!(
                    "{}, {:#x} in object {}",
                    self.instance.describe(ty),
                    known(address),
                    known(object)
                )
            }
            _ => number(lane),
        }
    }
}

fn number(scalar: &Scalar) -> String {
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
