//! Evaluates the integer expressions of directives. It takes an expression's text and the names
//! that `.set` has defined, and gives a number. llc writes register counts in this way.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::{Parsed, words};

/// How deeply parentheses, operators and `.set` names may nest.
const MAX_DEPTH: u32 = 200;

type Operator = (&'static str, u8, fn(i64, i64) -> i64);

/// The binary operators, with the assembler's precedences. They are tried in order, so `<<` must
/// come before `<`.
const OPERATORS: [Operator; 18] = [
    ("||", 1, |a, b| (a != 0 || b != 0).into()),
    ("&&", 2, |a, b| (a != 0 && b != 0).into()),
    ("<<", 6, |a, b| a.wrapping_shl(b as u32)),
    (">>", 6, |a, b| (a as u64).wrapping_shr(b as u32) as i64),
    ("==", 3, |a, b| -i64::from(a == b)),
    ("!=", 3, |a, b| -i64::from(a != b)),
    ("<=", 3, |a, b| -i64::from(a <= b)),
    (">=", 3, |a, b| -i64::from(a >= b)),
    ("<", 3, |a, b| -i64::from(a < b)),
    (">", 3, |a, b| -i64::from(a > b)),
    ("+", 4, i64::wrapping_add),
    ("-", 4, i64::wrapping_sub),
    ("|", 5, |a, b| a | b),
    ("^", 5, |a, b| a ^ b),
    ("&", 5, |a, b| a & b),
    ("*", 6, i64::wrapping_mul),
    ("/", 6, |a, b| a.checked_div(b).unwrap_or(0)),
    ("%", 6, |a, b| a.checked_rem(b).unwrap_or(0)),
];

/// The names that `.set` defines. Each is evaluated when it is first needed.
#[derive(Default)]
pub(super) struct Variables<'a> {
    pub(super) definitions: FxHashMap<String, &'a str>,
    values: RefCell<FxHashMap<String, i64>>,
}

impl Variables<'_> {
    pub(super) fn evaluate(&self, text: &str) -> Parsed<i64> {
        self.whole(text, 0)
    }

    fn whole(&self, mut text: &str, depth: u32) -> Parsed<i64> {
        let value = self.binary(&mut text, 0, depth)?;
        if text.is_empty() {
            Ok(value)
        } else {
            Err(format!("unexpected `{text}` in an expression"))
        }
    }

    fn binary(&self, text: &mut &str, least_precedence: u8, depth: u32) -> Parsed<i64> {
        let mut value = self.primary(text, depth + 1)?;
        loop {
            *text = text.trim_start();
            match OPERATORS.iter().find(|(sign, ..)| text.starts_with(sign)) {
                Some(&(sign, precedence, apply)) if precedence >= least_precedence => {
                    *text = &text[sign.len()..];
                    value = apply(value, self.binary(text, precedence + 1, depth + 1)?);
                }
                _ => return Ok(value),
            }
        }
    }

    fn primary(&self, text: &mut &str, depth: u32) -> Parsed<i64> {
        if depth > MAX_DEPTH {
            return Err("an expression is circular or nested too deeply".to_owned());
        }
        *text = text.trim_start();
        if take(text, '-') {
            return self.primary(text, depth + 1).map(i64::wrapping_neg);
        } else if take(text, '~') {
            return self.primary(text, depth + 1).map(|value| !value);
        } else if text.starts_with('(') {
            return self.call("", text, depth);
        }
        let Some((name, rest)) = words::symbol(text) else {
            let length =
                text.find(|letter: char| !letter.is_ascii_alphanumeric()).unwrap_or(text.len());
            let (digits, rest) = text.split_at(length);
            *text = rest;
            return words::number(digits);
        };
        *text = rest;
        if text.starts_with('(') {
            self.call(&name, text, depth)
        } else {
            self.variable(name, depth)
        }
    }

    fn variable(&self, name: String, depth: u32) -> Parsed<i64> {
        if let Some(&value) = self.values.borrow().get(&name) {
            return Ok(value);
        }
        let definition =
            self.definitions.get(&name).ok_or_else(|| format!("`{name}` is not set"))?;
        let value = self.whole(definition, depth + 1)?;
        self.values.borrow_mut().insert(name, value);
        Ok(value)
    }

    fn call(&self, name: &str, text: &mut &str, depth: u32) -> Parsed<i64> {
        let mut arguments = Vec::new();
        while take(text, if arguments.is_empty() { '(' } else { ',' }) {
            arguments.push(self.binary(text, 0, depth + 1)?);
        }
        match (take(text, ')'), name, &arguments[..]) {
            (false, ..) => Err("an expression lacks a `)`".to_owned()),
            (_, "", &[value]) => Ok(value),
            // The accumulator registers start at a multiple of four.
            (_, "totalnumvgprs", &[accumulators, vgprs]) if accumulators > 0 => {
                Ok((vgprs.wrapping_add(3) & !3).wrapping_add(accumulators))
            }
            (_, "max" | "totalnumvgprs", all) => Ok(all.iter().copied().max().unwrap_or(0)),
            (_, "or", all) => Ok(all.iter().fold(0, |bits, value| bits | value)),
            (_, "alignto", &[value, unit]) => {
                Ok((value as u64).checked_next_multiple_of(unit as u64).unwrap_or(0) as i64)
            }
            // llc writes this function into the count of SGPRs and subtracts it again, so its value
            // does not matter.
            (_, "extrasgprs", _) => Ok(0),
            _ => Err(format!("unknown function `{name}` of {} arguments", arguments.len())),
        }
    }
}

fn take(text: &mut &str, letter: char) -> bool {
    text.strip_prefix(letter).map(|rest| *text = rest).is_some()
}
