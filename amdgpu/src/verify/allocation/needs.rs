//! Moves what later uses need backwards through one block.
//!
//! It takes the block's [steps](super::steps) and the needs at its end. It gives the needs at its
//! start, or a use whose need cannot be met.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Finding;
use super::steps::{Cell, Content, Place, Site, Step};
use crate::target::mir::Reg;

pub(super) const WRONG_VALUE: &str = "an operand may hold another value";

/// `place` in the allocated code must hold what `reg` holds in the original code.
///
/// A place that is overwritten on the way becomes `Undefined`. That is an error only once the
/// register turns out to have a value, since any bits will do for one that has none.
#[derive(Clone, Copy)]
pub(super) struct Need {
    pub(super) reg: Reg,
    pub(super) place: Content<Place>,
    /// The use that it comes from.
    pub(super) user: Site,
}

/// The places that must hold one value, each with a use that needs it there.
type Holders = SmallVec<[(Content<Place>, Site); 2]>;

pub(super) struct Needs {
    /// The registers and slots that spill code writes lane by lane. Such a write ignores `exec`, so
    /// none of them can also hold an ordinary value.
    divided: FxHashSet<Cell>,
    by_value: FxHashMap<Content<Reg>, Holders>,
    /// The values that each place must hold. It may list some that it no longer must.
    by_place: FxHashMap<Place, SmallVec<[Content<Reg>; 2]>>,
}

impl Needs {
    pub(super) fn new(steps: &[Vec<Step>]) -> Needs {
        let divided = steps.iter().flatten().filter_map(|step| match step {
            Step::Move(Place { cell, lane: Some(_) }, _) => Some(*cell),
            _ => None,
        });
        Needs { divided: divided.collect(), by_value: <_>::default(), by_place: <_>::default() }
    }

    /// The needs at the start of a block. Its own uses count only on the first visit.
    pub(super) fn before(
        &mut self,
        steps: &[Step],
        at_end: Vec<Need>,
        counts_uses: bool,
    ) -> Finding<Vec<Need>> {
        for need in at_end {
            self.add(Content::In(need.reg), need.place, need.user)?;
        }
        for &step in steps.iter().rev() {
            match step {
                Step::Read(reg, place, user) if counts_uses => {
                    self.add(Content::In(reg), Content::In(place), user)?
                }
                Step::Read(..) => {}
                Step::Write(reg, place) => {
                    let holders = self.take(reg);
                    if let Some(other) = holders.iter().find(|it| it.0 != Content::In(place)) {
                        return Err((other.1, WRONG_VALUE));
                    }
                    self.overwrite(place, Content::Undefined)?;
                }
                Step::Rename(to, from) => {
                    self.take(to).into_iter().try_for_each(|it| self.add(from, it.0, it.1))?
                }
                Step::Move(to, from) => self.overwrite(to, from)?,
            }
        }
        self.by_place = FxHashMap::default();
        let mut at_start = Vec::new();
        for (value, holders) in std::mem::take(&mut self.by_value) {
            for (place, user) in holders {
                // The allocator may make a constant later than the original code does, never earlier.
                let Content::In(reg) = value else { return Err((user, WRONG_VALUE)) };
                at_start.push(Need { reg, place, user });
            }
        }
        Ok(at_start)
    }

    fn take(&mut self, reg: Reg) -> Holders {
        self.by_value.remove(&Content::In(reg)).unwrap_or_default()
    }

    fn add(&mut self, value: Content<Reg>, place: Content<Place>, user: Site) -> Finding {
        let place = match place {
            Content::In(Place { cell, lane: None }) if self.is_divided(cell) => Content::Undefined,
            other => other,
        };
        match (value, place) {
            (Content::Undefined, _) => return Ok(()),
            (Content::Constant(a), Content::Constant(b)) if a == b => return Ok(()),
            (Content::Constant(_), Content::Constant(_) | Content::Undefined) => {
                return Err((user, WRONG_VALUE));
            }
            _ => {}
        }
        let holders = self.by_value.entry(value).or_default();
        if holders.iter().all(|known| known.0 != place) {
            holders.push((place, user));
            if let Content::In(place) = place {
                self.by_place.entry(place).or_default().push(value);
            }
        }
        Ok(())
    }

    fn is_divided(&self, cell: Cell) -> bool {
        !self.divided.is_empty() && self.divided.contains(&cell)
    }

    /// Moves backwards over a copy. Whatever `to` had to hold after it, `from` must hold before it.
    fn overwrite(&mut self, to: Place, from: Content<Place>) -> Finding {
        if to.lane.is_none() && self.is_divided(to.cell) {
            for lane in 0..64 {
                self.overwrite(Place { lane: Some(lane), ..to }, Content::Undefined)?;
            }
        }
        for value in self.by_place.remove(&to).unwrap_or_default() {
            let Some(holders) = self.by_value.get_mut(&value) else { continue };
            if let Some(at) = holders.iter().position(|known| known.0 == Content::In(to)) {
                let (_, user) = holders.swap_remove(at);
                self.add(value, from, user)?;
            }
        }
        Ok(())
    }
}
