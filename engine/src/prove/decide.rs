//! Decides "for all inputs, some choices make this hold" with quantifier-free queries.
//!
//! The solver looks for inputs that defeat every way of choosing found so far. If another way
//! copes with those inputs it joins the rest; if none can, they are a counterexample.

use super::abstraction::{
    Detail, EASY_PRODUCT, abstracted, distributed, gates, has_expanded_quotient, is_product,
    without_remainders,
};
use super::solver::{Answer, Assignment, Solver};
use crate::semantics::Bits;
use crate::semantics::primitive::Primitive;
use crate::semantics::term::Dag;

pub(super) const LIMIT: &str = "z3 reached its limit";
const MAX_ROUNDS: usize = 24;
/// How many ways of choosing are tried on an input before the solver is asked for one.
const MAX_SEARCHED: usize = 200;
/// With more costly arithmetic than this, the solver would only use up its effort.
const MAX_GATES: u32 = 7000;

/// A variable that may be chosen once the inputs are known.
pub(crate) struct Choice {
    pub(crate) variable: Bits,
    /// Terms over the inputs that are likely to do, the likeliest first. There is at least one.
    pub(crate) candidates: Vec<Bits>,
}

pub(crate) struct Claim {
    pub(crate) assumed: Bits,
    pub(crate) goal: Bits,
    pub(crate) choices: Vec<Choice>,
}

pub(crate) enum Decision {
    Holds,
    Fails(Assignment),
    /// With the reason.
    Open(String),
}

/// A candidate, or a constant, for each choice.
type Way = Vec<Bits>;

/// The values of terms, with zero for each variable that has none.
pub(crate) fn evaluate<const N: usize>(values: [Bits; N], assignment: &Assignment) -> [Bits; N] {
    Dag::of(&values).rebuild(values, |old, primitive, _| {
        let zero = (primitive == Primitive::Variable).then(|| Bits::new(old.width(), 0));
        assignment.get(&old).copied().or(zero)
    })
}

impl Claim {
    /// Tries first with costly arithmetic as unknown functions, and then, if `precisely`, in full.
    pub(crate) fn decide(&self, solver: &Solver, precisely: bool) -> Decision {
        let dag = Dag::of(&[self.goal]);
        let mut defeated = self.assumed & !self.goal_as_guessed();
        let beyond = || Decision::Open("its arithmetic is beyond z3".into());
        if gates(defeated) > MAX_GATES && has_expanded_quotient(defeated) {
            return beyond();
        }
        let mut details = if precisely {
            &[Detail::Least, Detail::Conversions, Detail::Full][..]
        } else {
            &[Detail::Least]
        };
        for _ in 0..MAX_ROUNDS {
            let asked = abstracted(defeated, details[0]);
            if gates(asked) > MAX_GATES {
                return beyond();
            }
            let is_plain = self.choices.is_empty() && asked == defeated;
            let mut answer = solver.satisfy(asked);
            if let Answer::When(inputs) = &mut answer {
                // What the solver made of unknown functions holds only for the terms that it saw.
                let dag = Dag::of(&[asked]);
                let calls = dag.0.iter().filter(|(_, term)| term.primitive != Primitive::Variable);
                calls.filter(|_| !is_plain).for_each(|(call, _)| _ = inputs.remove(call));
            }
            let inputs = match answer {
                Answer::Never => return Decision::Holds,
                Answer::When(inputs) if evaluate([defeated], &inputs)[0].is_true() => inputs,
                Answer::When(_) if details.len() > 1 => {
                    details = &details[1..];
                    continue;
                }
                Answer::When(_) => {
                    return Decision::Open("it rests on a function that z3 does not know".into());
                }
                Answer::GaveUp => break,
                Answer::Failed(why) => return Decision::Open(format!("z3 failed: {why}")),
            };
            if self.choices.is_empty() {
                return Decision::Fails(inputs);
            }
            match self.cope(solver, &dag, &inputs) {
                Ok(way) => defeated = defeated & !self.chosen(&dag, self.goal, &way),
                Err(Answer::Never) => return Decision::Fails(inputs),
                Err(_) => break,
            }
        }
        Decision::Open(LIMIT.into())
    }

    /// Whether it holds once its products are multiplied out, or its remainders are made of quotients.
    pub(crate) fn holds_by_algebra(&self, solver: &Solver) -> bool {
        let defeated = self.assumed & !self.goal_as_guessed();
        [distributed(defeated), without_remainders(defeated)].into_iter().any(|other| {
            other != defeated
                && matches!(solver.satisfy(abstracted(other, Detail::Least)), Answer::Never)
        })
    }

    /// Whether it multiplies or divides wide integers.
    pub(crate) fn has_wide_products(&self) -> bool {
        let terms = Dag::of(&[self.assumed, self.goal]).0;
        terms.iter().any(|(_, term)| is_product(term.primitive) && term.width > EASY_PRODUCT)
    }

    /// The goal with the likeliest candidate for each choice.
    pub(super) fn goal_as_guessed(&self) -> Bits {
        let first: Way = self.choices.iter().map(|choice| choice.candidates[0]).collect();
        self.chosen(&Dag::of(&[self.goal]), self.goal, &first)
    }

    fn index_of(&self, variable: Bits) -> Option<usize> {
        self.choices.iter().position(|choice| choice.variable == variable)
    }

    fn chosen(&self, dag: &Dag, root: Bits, way: &[Bits]) -> Bits {
        dag.rebuild([root], |old, primitive, _| {
            (primitive == Primitive::Variable).then(|| Some(way[self.index_of(old)?]))?
        })[0]
    }

    /// A way of choosing that reaches the goal on these inputs.
    fn cope(&self, solver: &Solver, dag: &Dag, inputs: &Assignment) -> Result<Way, Answer> {
        let [rest] = dag.rebuild([self.goal], |old, primitive, _| {
            let is_input = primitive == Primitive::Variable && self.index_of(old).is_none();
            is_input.then(|| inputs.get(&old).copied().unwrap_or(Bits::new(old.width(), 0)))
        });
        let dag = Dag::of(&[rest]);
        let values = |choice: &Choice| -> Vec<Bits> {
            let matters = dag.0.iter().any(|(value, _)| *value == choice.variable);
            let count = if matters { choice.candidates.len() } else { 1 };
            choice.candidates[..count].iter().map(|&term| evaluate([term], inputs)[0]).collect()
        };
        let values: Vec<Vec<Bits>> = self.choices.iter().map(values).collect();
        // Breadth first, so that a way departs from the likeliest in as few choices as it can.
        let mut open = std::collections::VecDeque::from([(0, vec![0; values.len()])]);
        for _ in 0..MAX_SEARCHED {
            let Some((settled, picks)) = open.pop_front() else { break };
            let known: Way = values.iter().zip(&picks).map(|(all, &pick)| all[pick]).collect();
            if self.chosen(&dag, rest, &known).is_literally(1) {
                return Ok(self
                    .choices
                    .iter()
                    .zip(picks)
                    .map(|(it, pick)| it.candidates[pick])
                    .collect());
            }
            for (index, all) in values.iter().enumerate().skip(settled) {
                for pick in (1..all.len()).filter(|&pick| !all[..pick].contains(&all[pick])) {
                    let mut next = picks.clone();
                    next[index] = pick;
                    open.push_back((index + 1, next));
                }
            }
        }
        let found = match solver.satisfy(rest) {
            Answer::When(found) => found,
            other => return Err(other),
        };
        let way = self.choices.iter().zip(&values).map(|(choice, values)| {
            let value = found.get(&choice.variable).copied().unwrap_or(values[0]);
            values.iter().position(|&it| it == value).map_or(value, |pick| choice.candidates[pick])
        });
        Ok(way.collect())
    }
}
