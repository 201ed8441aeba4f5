//! The control flow of a random function: numbered blocks, and how each one ends.

use fastrand::Rng;

/// How a block ends. Only `Repeat` goes backwards.
#[derive(Clone, Copy)]
pub(super) enum Exit {
    Jump(usize),
    /// The default, then two cases.
    Switch([usize; 3]),
    Branch([usize; 2]),
    /// Back to the first block while there is fuel, and then on to the second.
    Repeat([usize; 2]),
}

impl Exit {
    fn targets(&self) -> &[usize] {
        match self {
            Exit::Jump(target) => std::slice::from_ref(target),
            Exit::Switch(targets) => targets,
            Exit::Branch(targets) | Exit::Repeat(targets) => targets,
        }
    }
}

/// The exit of each block. One more block follows them, and returns.
pub(super) struct Flow(pub(super) Vec<Exit>);

impl Flow {
    pub(super) fn new(random: &mut Rng, count: usize) -> Flow {
        let exit = |number: usize| {
            let [near, far] =
                [2, count].map(|reach| random.usize(number + 1..=count.min(number + reach)));
            match random.u8(..8) {
                0 => Exit::Jump(near),
                1 => Exit::Switch([near, far, number + 1]),
                2..4 => Exit::Repeat([random.usize(number.saturating_sub(4)..=number), near]),
                _ => Exit::Branch([far, number + 1]),
            }
        };
        Flow((0..count).map(exit).collect())
    }

    fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        let exits = self.0.iter().enumerate();
        exits.flat_map(|(from, exit)| exit.targets().iter().map(move |&to| (from, to)))
    }

    /// Whether every work-item runs this block, and only once.
    pub(super) fn is_run_once_by_all(&self, block: usize) -> bool {
        !self
            .edges()
            .any(|(from, to)| (from + 1..to).contains(&block) || (to..=from).contains(&block))
    }

    /// Whether each edge that goes backwards goes to a block that dominates its source.
    pub(super) fn is_reducible(&self) -> bool {
        self.edges().all(|(from, to)| to > from || !self.is_reached_without(from, to))
    }

    fn is_reached_without(&self, block: usize, avoided: usize) -> bool {
        let (mut is_reached, mut pending) = (vec![false; self.0.len() + 1], vec![0]);
        while let Some(next) = pending.pop() {
            if next != avoided && !std::mem::replace(&mut is_reached[next], true) {
                pending.extend(self.0.get(next).into_iter().flat_map(Exit::targets));
            }
        }
        is_reached[block]
    }
}
