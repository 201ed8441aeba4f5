//! The functions of a pattern's constants from which `const` blocks and guards are made.
//!
//! Each is written once, as Rust on [`Bits`]. That code is what the miner runs and the prover
//! checks, and its text is what the rule gets.

use crate::semantics::Bits;

/// The names of a pattern's constants, in order.
pub(super) const NAMES: [&str; 6] = ["a", "b", "c", "d", "e", "k"];

struct Row {
    /// How many of `a`, `b` and `c` it reads.
    arity: usize,
    text: &'static str,
    compute: fn(&[Bits; 4]) -> Bits,
}

macro_rules! rows {
    (|$root:ident, $a:ident, $b:ident, $c:ident| $($arity:literal: [$($body:expr),* $(,)?])*) => {
        &[$($(Row {
            arity: $arity,
            text: stringify!($body),
            compute: |given| {
                #[allow(unused_variables)]
                let [$root, $a, $b, $c] = *given;
                $body
            },
        },)*)*]
    };
}

/// The plainest come first. Only the width of `root` may be read.
const VALUES: &[Row] = rows! { |root, a, b, c|
    1: [a]
    0: [Bits::sign_mask(root.width()), !Bits::sign_mask(root.width())]
    0: [Bits::new(root.width(), 0) + (root.width() - 1)]
    1: [-a, !a, -a + a.width(), a.low_mask(), !a.low_mask(), a.log2(), a.count_ones()]
    1: [a.trailing_zeros(), a + 1, a - 1, Bits::new(a.width(), 1) << a, Bits::ones(a.width()) >> a]
    2: [a + b, a - b, -(a + b) + a.width(), a & b, a | b, a ^ b, a & !b, a << b, a >> b, a * b]
    2: [a.ashr(b), a.umin(b), a.umax(b), a.smin(b), a.smax(b), a.log2() - b, a.udiv(b)]
    3: [(a | b) << c, (a & b) << c, (a << b) | c, (a << b) + c, (a >> b) & c, a * b + c]
};

const TESTS: &[Row] = rows! { |root, a, b, c|
    1: [a.ult(a.width()), a.differs(0), a.is_power_of_two(), a.is_low_mask(), a.sign(), !a.sign()]
    1: [a.bit(0), !a.bit(0), (!a).is_low_mask(), a.differs(-1), a.ugt(1)]
    2: [a.ult(b), a.ule(b), a.slt(b), a.sle(b), a.differs(b), (a & b).equals(0), (a & !b).equals(0)]
    2: [(a + b).ult(a.width()), (a >> b).equals(0), (a & b.low_mask()).equals(0)]
    2: [((a << b) >> b).equals(a), !a.uadd_overflows(b), !a.sadd_overflows(b), (a | b).is_low_mask()]
};

/// Those that fix a constant by its width. At one width they say no more than a literal does.
const LIMITS: &[Row] = rows! { |root, a, b, c|
    1: [a.equals(a.width() - 1), a.equals(a.width())]
    1: [a.equals(Bits::sign_mask(a.width())), a.equals(!Bits::sign_mask(a.width()))]
};

/// What a formula gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Sort {
    Value,
    Test,
    Limit,
}

/// A row, applied to some of the constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Formula {
    sort: Sort,
    row: usize,
    names: [usize; 3],
}

impl Sort {
    fn rows(self) -> &'static [Row] {
        match self {
            Sort::Value => VALUES,
            Sort::Test => TESTS,
            Sort::Limit => LIMITS,
        }
    }

    /// Every formula on distinct constants of one width, the plainest first.
    pub(super) fn formulas(self, constants: &[Bits]) -> Vec<Formula> {
        let (count, mut found) = (constants.len(), Vec::new());
        for (row, &Row { arity, .. }) in self.rows().iter().enumerate() {
            for number in 0..count.pow(arity as u32) {
                let names = [0, 1, 2].map(|place| number / count.max(1).pow(place) % count.max(1));
                let fits = |at: usize| {
                    !names[..at].contains(&names[at])
                        && constants[names[at]].width() == constants[names[0]].width()
                };
                found.extend((0..arity).all(fits).then_some(Formula { sort: self, row, names }));
            }
        }
        found
    }
}

impl Formula {
    /// The constants that it reads.
    pub(super) fn names(&self) -> &[usize] {
        &self.names[..self.sort.rows()[self.row].arity]
    }

    /// The constant that it is, if it does nothing to it.
    pub(super) fn as_name(&self) -> Option<usize> {
        (self.sort == Sort::Value && self.row == 0).then_some(self.names[0])
    }

    pub(super) fn value(&self, root_width: u32, constants: &[Bits]) -> Bits {
        let mut given = [Bits::new(root_width, 0); 4];
        for (place, &name) in self.names().iter().enumerate() {
            given[place + 1] = constants[name];
        }
        (self.sort.rows()[self.row].compute)(&given)
    }

    /// Its text. `width` gives that of a constant, if it is known.
    pub(super) fn text(&self, width: &dyn Fn(usize) -> Option<u32>) -> String {
        let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let mut text = String::new();
        for piece in self.sort.rows()[self.row].text.split_inclusive(|letter| !is_word(letter)) {
            let word = piece.trim_end_matches(|letter| !is_word(letter));
            let place = NAMES[..3].iter().position(|&name| name == word);
            text += place.map_or(word, |place| NAMES[self.names[place]]);
            text += &piece[word.len()..];
        }
        for &name in self.names() {
            if let Some(width) = width(name) {
                text = text.replace(&format!("{}.width()", NAMES[name]), &width.to_string());
            }
        }
        with_operator(&text.replace("Bits::new(root.width(), 0) + (root.width() - 1)", LAST_BIT))
    }
}

/// A `const` block may be a plain integer.
const LAST_BIT: &str = "root.width() - 1";

/// Writes a comparison as a guard would. No row has one but as its last step.
fn with_operator(text: &str) -> String {
    const OPERATORS: [(&str, &str); 5] =
        [(".equals(", "=="), (".differs(", "!="), (".ult(", "<"), (".ule(", "<="), (".ugt(", ">")];
    let rewritten = OPERATORS.iter().find_map(|(call, operator)| {
        let (left, right) = text.split_once(call)?;
        Some(format!("{left} {operator} {}", right.strip_suffix(')')?))
    });
    rewritten.unwrap_or_else(|| text.to_owned())
}
