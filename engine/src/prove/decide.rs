//! Decides "for all inputs, some choices make this hold" with quantifier-free queries.
//!
//! The solver looks for inputs that defeat every way of choosing found so far. If another way
//! copes with those inputs it joins the rest; if none can, they are a counterexample.

use super::solver::{Answer, Assignment, Solver};
use crate::semantics::Bits;
use crate::semantics::primitive::Primitive;
use crate::semantics::term::Dag;

const MAX_ROUNDS: usize = 48;
/// How many ways of choosing are tried on an input before the solver is asked for one.
const MAX_SEARCHED: usize = 200;
/// Products and quotients wider than this are hard for the solver.
pub(super) const EASY_PRODUCT: u32 = 8;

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
        let value = || assignment.get(&old).copied().unwrap_or(Bits::new(old.width(), 0));
        (primitive == Primitive::Variable).then(value)
    })
}

impl Claim {
    /// Tries first with costly arithmetic as unknown functions, and then, if `precisely`, in full.
    pub(crate) fn decide(&self, solver: &Solver, precisely: bool) -> Decision {
        let dag = Dag::of(&[self.goal]);
        let first: Way = self.choices.iter().map(|choice| choice.candidates[0]).collect();
        let mut defeated = self.assumed & !self.chosen(&dag, self.goal, &first);
        let mut is_abstract = true;
        for _ in 0..MAX_ROUNDS {
            let asked = if is_abstract { abstracted(defeated) } else { defeated };
            let may_refine = is_abstract && precisely && asked != defeated;
            let inputs = match solver.satisfy(asked) {
                Answer::Never => return Decision::Holds,
                Answer::When(inputs) if evaluate([defeated], &inputs)[0].is_true() => inputs,
                Answer::When(_) | Answer::GaveUp if may_refine => {
                    is_abstract = false;
                    continue;
                }
                Answer::When(_) if precisely => {
                    return Decision::Open("it rests on a function that z3 does not know".into());
                }
                Answer::When(_) | Answer::GaveUp => break,
                Answer::Failed(why) => return Decision::Open(format!("z3 failed: {why}")),
            };
            match self.cope(solver, &dag, &inputs) {
                Ok(way) => defeated = defeated & !self.chosen(&dag, self.goal, &way),
                Err(Answer::Never) => return Decision::Fails(inputs),
                Err(_) => break,
            }
        }
        Decision::Open("z3 reached its limit".into())
    }

    /// Whether it multiplies or divides wide integers.
    pub(crate) fn has_wide_products(&self) -> bool {
        let terms = Dag::of(&[self.assumed, self.goal]).0;
        terms.iter().any(|(_, term)| is_product(term.primitive) && term.width > EASY_PRODUCT)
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

fn is_product(primitive: Primitive) -> bool {
    use Primitive::*;
    matches!(primitive, Mul | UMulHigh | SMulHigh | UDiv | URem | SDiv | SRem)
}

/// A condition that can hold if this one can, with only the signs, the NaNs and the symmetry of
/// costly arithmetic left. Most selection rules compute the same thing on both sides.
fn abstracted(condition: Bits) -> Bits {
    use Primitive::*;
    let replace = |old: Bits, primitive: Primitive, args: &[Bits]| {
        let width = old.width();
        let call = |args: &[Bits]| {
            let mut args = args.to_vec();
            if primitive.commutes() {
                let (a, b) = (args[0].umin(args[1]), args[0].umax(args[1]));
                args[..2].copy_from_slice(&[a, b]);
            }
            Bits::unknown(&format!("{primitive:?}"), &args, width)
        };
        let or_nan = |floats: &[Bits], value: Bits| {
            let is_nan = floats.iter().fold(value.is_nan(), |any, float| any | float.is_nan());
            is_nan.select(Bits::float(width, f64::NAN), value)
        };
        Some(match (primitive, args) {
            (FMul | FDiv, &[a, b]) => or_nan(args, call(&[a.fabs(), b.fabs()]).copysign(a ^ b)),
            (Fma, &[a, b, c]) => or_nan(args, call(&[a.fabs(), b.fabs(), c, (a ^ b).sign()])),
            (FAdd | Sqrt | Round(_) | Real(_) | FRem | ConvertFloat | Scale, _) => {
                or_nan(if primitive == Scale { &args[..1] } else { args }, call(args))
            }
            (SignedToFloat | UnsignedToFloat, _) => call(args),
            _ if is_product(primitive) && width > EASY_PRODUCT => call(args),
            _ => return None,
        })
    };
    Dag::of(&[condition]).rebuild([condition], replace)[0]
}
