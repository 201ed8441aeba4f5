//! Enforces the attributes and metadata that make claims about a value, such as `range` and
//! `noundef`. It takes them and the value's cells. If a claim is false, the value becomes poison or
//! the behaviour is undefined.

use super::Cell;
use super::error::{Run, undefined};
use crate::ir::{Attributes, Type, Value};
use crate::semantics::Bits;

/// The words of `nofpclass`, each with its bits of [`Bits::float_class`].
const CLASSES: [(&str, u128); 16] = [
    ("all", 0x3ff),
    ("nan", 0x003),
    ("snan", 0x001),
    ("qnan", 0x002),
    ("inf", 0x204),
    ("ninf", 0x004),
    ("pinf", 0x200),
    ("norm", 0x108),
    ("nnorm", 0x008),
    ("pnorm", 0x100),
    ("sub", 0x090),
    ("nsub", 0x010),
    ("psub", 0x080),
    ("zero", 0x060),
    ("nzero", 0x020),
    ("pzero", 0x040),
];

#[derive(Default, PartialEq)]
pub(crate) struct Promises {
    range: Option<(u128, u128)>,
    excluded_classes: u128,
    nonnull: bool,
    align: Option<u64>,
    pub(crate) noundef: bool,
}

/// All that one instruction promises.
pub(super) struct Contract {
    pub(super) result: Promises,
    /// Empty unless some argument has a promise.
    pub(super) arguments: Vec<Promises>,
}

impl Contract {
    pub(super) fn of(value: &Value, checks_noundef: bool) -> Option<Box<Contract>> {
        let lists = value.notes.as_ref().map_or(&[][..], |notes| &notes.attributes.arguments);
        let mut arguments: Vec<_> =
            lists.iter().map(|list| Promises::of_attributes(list, checks_noundef)).collect();
        while arguments.pop_if(|last| *last == Promises::default()).is_some() {}
        let result = Promises::of_result(value, checks_noundef);
        let is_empty = arguments.is_empty() && result == Promises::default();
        (!is_empty).then(|| Box::new(Contract { result, arguments }))
    }
}

impl Promises {
    pub(crate) fn of_attributes(attributes: &Attributes, checks_noundef: bool) -> Promises {
        if attributes.is_empty() {
            return Promises::default();
        }
        let class = |word: &str| {
            CLASSES.iter().find(|it| it.0 == word).map_or(word.parse().unwrap_or(0), |it| it.1)
        };
        let words = attributes.text("nofpclass").unwrap_or("").split_whitespace();
        Promises {
            range: attributes.range(),
            excluded_classes: words.fold(0, |classes, word| classes | class(word)),
            nonnull: attributes.has("nonnull"),
            align: attributes.number("align").filter(|&align| align != 0),
            noundef: checks_noundef
                && (attributes.has("noundef") || attributes.has("dereferenceable")),
        }
    }

    pub(crate) fn of_result(value: &Value, checks_noundef: bool) -> Promises {
        let attributes = value.notes.as_ref().map_or(Attributes::NONE, |it| &it.attributes.result);
        let given = Promises::of_attributes(attributes, checks_noundef);
        let is_noundef = value.is_noundef()
            || ["dereferenceable", "dereferenceable_or_null"]
                .iter()
                .any(|it| value.has_metadata(it));
        Promises {
            range: value.range(),
            nonnull: given.nonnull || value.has_metadata("nonnull"),
            noundef: given.noundef || (checks_noundef && is_noundef),
            ..given
        }
    }

    pub(super) fn enforce(&self, ty: Type, cells: &mut [Cell]) -> Run {
        for cell in cells {
            let width = if ty.is_compound() { Bits::MAX_WIDTH } else { ty.scalar_bits() };
            if cell.known().is_some_and(|bits| self.exclude(ty, Bits::new(width, bits)).is_true()) {
                *cell = Cell::POISON;
            }
            if self.noundef && cell.known().is_none() {
                let what = if cell.poison { "poison" } else { "undef" };
                return undefined(format_args!("a `noundef` value is {what}"));
            }
        }
        Ok(())
    }

    /// Whether they make a scalar poison.
    pub(crate) fn exclude(&self, ty: Type, bits: Bits) -> Bits {
        if ty.is_float() && self.excluded_classes != 0 {
            return (bits.float_class() & self.excluded_classes).differs(0);
        }
        if ty.is_pointer() {
            let is_misaligned = (bits & (self.align.unwrap_or(1) - 1)).differs(0);
            return (bits.equals(0) & self.nonnull) | is_misaligned;
        }
        self.range.map_or(Bits::FALSE, |(low, high)| (bits - low).uge(high.wrapping_sub(low)))
    }
}
