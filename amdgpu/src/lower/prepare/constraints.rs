//! Reads the two strings of inline assembly as LLVM writes them: the list of constraints, and the
//! template with its references to operands. An error is a noun phrase that names what is refused.

use crate::target::mir::{Bank, Piece, Reg};

/// What an operand may be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Any(Bank),
    Accumulators,
    Fixed(Reg),
    /// The registers of this output.
    Tied(usize),
}

#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub(super) place: Option<Place>,
    /// A constant is written into the text.
    pub(super) takes_constant: bool,
}

#[derive(Default)]
pub(super) struct Constraints {
    pub(super) outputs: Vec<Place>,
    pub(super) inputs: Vec<Choice>,
    pub(super) clobbers: Vec<Reg>,
    pub(super) clobbers_memory: bool,
    /// Some output may be written before all inputs are read.
    pub(super) has_early_output: bool,
}

impl Constraints {
    pub(super) fn read(text: &str) -> Result<Constraints, String> {
        let mut all = Constraints::default();
        for whole in text.split(',').filter(|it| !it.is_empty()) {
            let refusal = || format!("the constraint `{whole}`");
            if let Some(name) = whole.strip_prefix('~') {
                all.clobbers_memory |= name == "{memory}";
                // As in LLVM, a name that is no register of ours says nothing.
                all.clobbers.extend(register(name));
            } else if let Some(code) = whole.strip_prefix('=') {
                all.has_early_output |= code.starts_with('&');
                let place = choice(code.trim_start_matches('&')).and_then(|it| it.place);
                let place = place.filter(|it| !matches!(it, Place::Tied(_)));
                all.outputs.push(place.ok_or_else(refusal)?);
            } else {
                let is_known = |it: &Choice| match it.place {
                    Some(Place::Tied(output)) => {
                        output < all.outputs.len()
                            && all.inputs.iter().all(|other| other.place != it.place)
                    }
                    _ => true,
                };
                let choice = choice(whole.trim_start_matches('%')).filter(is_known);
                all.inputs.push(choice.ok_or_else(refusal)?);
            }
        }
        Ok(all)
    }
}

/// Of several letters that name registers, the first counts.
fn choice(code: &str) -> Option<Choice> {
    let fixed = || register(code).map(Place::Fixed);
    if let Some(place) = code.parse().ok().map(Place::Tied).or_else(fixed) {
        return Some(Choice { place: Some(place), takes_constant: false });
    }
    let mut choice = Choice { place: None, takes_constant: false };
    // A code of two letters has a caret before it.
    for letter in code.replace("^VA", "v").replace("^DA", "i").replace("^DB", "i").chars() {
        match letter {
            'v' => choice.place = choice.place.or(Some(Place::Any(Bank::Vector))),
            's' | 'r' => choice.place = choice.place.or(Some(Place::Any(Bank::Scalar))),
            'a' => choice.place = choice.place.or(Some(Place::Accumulators)),
            'i' | 'n' | 'I' | 'J' | 'A' | 'B' | 'C' => choice.takes_constant = true,
            _ => return None,
        }
    }
    (!code.is_empty()).then_some(choice)
}

/// A name in braces, such as `{v3}`, `{s[4:7]}` or `{vcc}`.
fn register(text: &str) -> Option<Reg> {
    let name = text.strip_prefix('{')?.strip_suffix('}')?.to_ascii_lowercase();
    match &*name {
        "vcc" => return Some(Reg::VCC),
        "vcc_lo" => return Some(Reg::VCC.unit(0)),
        "vcc_hi" => return Some(Reg::VCC.unit(1)),
        "m0" => return Some(Reg::M0),
        _ => {}
    }
    let (letter, numbers) = name.split_at_checked(1)?;
    let numbers = numbers.strip_prefix('[').and_then(|it| it.strip_suffix(']')).unwrap_or(numbers);
    let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
    let (first, last): (u8, u8) = (first.parse().ok()?, last.parse().ok()?);
    let count = last.checked_sub(first).filter(|&more| more < 32)? + 1;
    match letter {
        "v" => Some(Reg::vgprs(first.into(), count)),
        "a" => Some(Reg::accumulators(first.into(), count)),
        "s" if u32::from(last) < Reg::VCC.index => Some(Reg::sgprs(first.into(), count)),
        _ => None,
    }
}

/// What `$N` stands for.
#[derive(Clone)]
pub(super) enum Argument {
    Registers(Piece),
    Constant(i128),
}

/// Cuts a template at its references. `number` tells this copy of it from others in the function.
pub(super) fn pieces(
    mut rest: &str,
    arguments: &[Argument],
    number: usize,
) -> Result<Vec<Piece>, String> {
    let mut pieces = Vec::new();
    while let Some((before, after)) = rest.split_once('$') {
        pieces.push(Piece::Text(before.to_owned()));
        let length = match after.chars().next() {
            Some('{') => after.find('}').map_or(after.len(), |end| end + 1),
            Some('0'..='9') => after.find(|it: char| !it.is_ascii_digit()).unwrap_or(after.len()),
            other => other.map_or(0, char::len_utf8),
        };
        let reference;
        (reference, rest) = after.split_at(length);
        let inner = reference.trim_start_matches('{').trim_end_matches('}');
        let (name, modifier) = inner.split_once(':').unwrap_or((inner, ""));
        let argument = name.parse().ok().and_then(|index: usize| arguments.get(index));
        pieces.push(match (name, modifier, argument) {
            ("$" | "|", "", _) => Piece::Text(name.to_owned()),
            ("", "uid", _) => Piece::Text(number.to_string()),
            ("", "comment", _) => Piece::Text(";".to_owned()),
            ("", "private", _) => Piece::Text(".L".to_owned()),
            (_, "" | "r", Some(Argument::Registers(piece))) => piece.clone(),
            (_, "" | "c", Some(Argument::Constant(value))) => Piece::Text(value.to_string()),
            (_, "n", Some(Argument::Constant(value))) => {
                Piece::Text(value.wrapping_neg().to_string())
            }
            _ => return Err(format!("the reference `${reference}`")),
        });
    }
    pieces.push(Piece::Text(rest.to_owned()));
    Ok(pieces)
}
