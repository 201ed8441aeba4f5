//! Decides a claim with binary decision diagrams. It takes the claim's terms, computes each of their
//! bits as a function of the variables, and sees whether the goal is then always true.
//!
//! With the bits of all variables interleaved, a diagram for sums, comparisons and masks grows only
//! linearly with the width, where z3's search grows much faster. The same goes for most functions of
//! one float. For products it is the other way round.

mod nodes;
mod words;

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use self::nodes::{Edge, Nodes};
use self::words::Word;
use super::circuits::expand;
use super::decide::{Claim, Decision, evaluate};
use super::solver::Assignment;
use crate::semantics::Bits;
use crate::semantics::primitive::Primitive;
use crate::semantics::term::{Dag, Term};

/// The work recurses once for each bit of a variable.
const MAX_LEVELS: usize = 1024;
/// A variable of up to this width is taken to choose among cases, as a predicate does.
const CASE_BITS: u32 = 4;

struct Diagrams {
    nodes: Nodes,
    /// By level, a variable and one of its bits.
    order: Vec<(Bits, u32)>,
    words: FxHashMap<Bits, Word>,
}

impl Claim {
    /// Whether diagrams may be quicker than z3. They are not if they need a case for each amount of
    /// a shift.
    pub(super) fn suits_diagrams(&self) -> bool {
        shift_amounts(&Dag::of(&[self.assumed, self.goal])).is_empty()
    }

    /// `None` if it takes more than the `steps`, of which it uses some up, or has an unknown function.
    pub(super) fn decide_by_diagrams(&self, steps: &mut u64) -> Option<Decision> {
        let claim = [self.assumed, self.goal_as_guessed(), self.goal];
        let terms @ [assumed, guessed, _] = Dag::of(&claim).rebuild(claim, spell_out);
        let mut diagrams = Diagrams::new(&terms, *steps)?;
        let failing = diagrams.failing(terms, &self.choices.iter().map(|it| it.variable).collect());
        *steps = diagrams.nodes.steps_left;
        if failing? == Edge::FALSE {
            return Some(Decision::Holds);
        }
        let inputs = diagrams.example(failing?);
        evaluate([assumed & !guessed], &inputs)[0].is_true().then_some(Decision::Fails(inputs))
    }
}

/// A primitive in terms of those that diagrams have, if it is not one of them.
fn spell_out(old: Bits, primitive: Primitive, args: &[Bits]) -> Option<Bits> {
    use Primitive::*;
    let (FDiv | Sqrt | Real(_)) = primitive else { return expand(primitive, args, old.width()) };
    // These are tabulated, so the payload of a NaN must not reach them.
    let nan = Bits::float(old.width(), f64::NAN);
    let args: Vec<Bits> = args.iter().map(|arg| arg.is_nan().select(nan, *arg)).collect();
    Some(Term::build(primitive, old.width(), &args))
}

impl Diagrams {
    fn new(roots: &[Bits], steps: u64) -> Option<Diagrams> {
        let dag = Dag::of(roots);
        if dag.0.iter().any(|(_, term)| matches!(term.primitive, Primitive::Unknown(_))) {
            return None;
        }
        let order = Some(order(&dag)).filter(|it| it.len() <= MAX_LEVELS)?;
        let (mut nodes, mut words) = (Nodes::new(steps), FxHashMap::<Bits, Word>::default());
        for (&(variable, bit), level) in order.iter().zip(0..) {
            let blank = || vec![Edge::FALSE; variable.width() as usize];
            words.entry(variable).or_insert_with(blank)[bit as usize] =
                nodes.node(level, [Edge::FALSE, Edge::TRUE])?;
        }
        Some(Diagrams { nodes, order, words })
    }

    /// The inputs that meet the assumption, and on which no values of the `choices` reach the goal.
    /// The goal with guesses for those is tried first, since it has fewer variables.
    fn failing(
        &mut self,
        [assumed, guessed, goal]: [Bits; 3],
        choices: &FxHashSet<Bits>,
    ) -> Option<Edge> {
        let [assumed, guessed] = [self.word(assumed)?[0], self.word(guessed)?[0]];
        let suspects = self.nodes.and(assumed, !guessed)?;
        if suspects == Edge::FALSE {
            return Some(suspects);
        }
        let free: Vec<bool> = self.order.iter().map(|it| choices.contains(&it.0)).collect();
        let goal = self.word(goal)?[0];
        let rescued = self.nodes.and(suspects, goal)?;
        let rescued = self.nodes.exists(rescued, &free, &mut FxHashMap::default())?;
        self.nodes.and(suspects, !rescued)
    }

    fn word(&mut self, root: Bits) -> Option<Word> {
        for (value, term) in &Dag::of(&[root]).0 {
            if !self.words.contains_key(value) {
                let args: Vec<Word> = term.args.iter().map(|&arg| self.computed(arg)).collect();
                let word = self.nodes.apply(term.primitive, &args, term.width as usize)?;
                self.words.insert(*value, word);
            }
        }
        Some(self.computed(root))
    }

    fn computed(&self, value: Bits) -> Word {
        if value.term().is_some() { self.words[&value].clone() } else { words::constant(value) }
    }

    fn example(&self, edge: Edge) -> Assignment {
        let mut values = Assignment::default();
        for (variable, bit) in
            self.nodes.example(edge).into_iter().map(|it| self.order[it as usize])
        {
            let value = values.entry(variable).or_insert(Bits::new(variable.width(), 0));
            *value = *value | Bits::new(variable.width(), 1 << bit);
        }
        values
    }
}

/// The variables that say how far to shift, and are not shifted themselves.
fn shift_amounts(dag: &Dag) -> FxHashSet<Bits> {
    use Primitive::*;
    let shifts =
        dag.0.iter().map(|it| &it.1).filter(|it| matches!(it.primitive, Shl | LShr | AShr));
    let [shifted, amounts] = [0, 1].map(|side| {
        let by_variable = shifts.clone().filter(|it| it.args[1].term().is_some());
        let operands: Vec<Bits> = by_variable.map(|it| it.args[side]).collect();
        Dag::of(&operands)
            .0
            .into_iter()
            .filter(|it| it.1.primitive == Variable && it.1.width > 1)
            .map(|it| it.0)
            .collect::<FxHashSet<Bits>>()
    });
    &amounts - &shifted
}

/// The bits of the variables, from the root down. Those that choose among cases, or only say how far
/// to shift, come first. The others are interleaved from their high ends, where a float has its
/// exponent.
fn order(dag: &Dag) -> Vec<(Bits, u32)> {
    let amounts = shift_amounts(dag);
    let variables = dag.0.iter().filter(|it| it.1.primitive == Primitive::Variable).map(|it| it.0);
    let widest = variables.clone().map(Bits::width).max().unwrap_or(0);
    let mut bits: Vec<_> =
        variables.flat_map(|it| (0..it.width()).map(move |bit| (it, bit))).collect();
    bits.sort_by_key(|&(variable, bit)| {
        let is_case = variable.width() <= CASE_BITS && variable.width() < widest;
        let is_amount = amounts.contains(&variable);
        (!is_case, !is_amount, is_case.then(|| variable.term()), Reverse(bit))
    });
    bits
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prove::decide::Choice;
    use crate::semantics::term::{self, variable};

    fn decide(assumed: Bits, goal: Bits, choices: &[Bits]) -> Option<Decision> {
        let choice = |&variable: &Bits| Choice {
            variable,
            candidates: vec![Bits::new(variable.width(), 0)],
        };
        let claim = Claim { assumed, goal, choices: choices.iter().map(choice).collect() };
        claim.decide_by_diagrams(&mut 5_000_000)
    }

    fn random_term(random: &mut fastrand::Rng, leaves: &[Bits], depth: u32) -> Bits {
        use Primitive::*;
        let width = leaves[0].width();
        if depth == 0 {
            let known = Bits::new(width, random.u128(..));
            return leaves.get(random.usize(..=leaves.len())).copied().unwrap_or(known);
        }
        let [a, b] = [(); 2].map(|()| random_term(random, leaves, depth - 1));
        let binary = [Add, Sub, Mul, UMulHigh, SMulHigh, UDiv, SRem, And, Or, Xor, Shl, LShr, AShr];
        match random.usize(..binary.len() + 6).checked_sub(binary.len()) {
            None => Term::build(binary[random.usize(..binary.len())], width, &[a, b]),
            Some(at @ 0..3) => Term::build([Equal, ULess, SLess][at], 1, &[a, b]).select(a, !b),
            Some(3) => a.concat(b).extract(random.u32(..=width), width),
            Some(4) => a.zext(2).sext(width) ^ b.zext(1).zext(width),
            _ => a.count_ones() + b.leading_zeros(),
        }
    }

    #[test]
    fn each_bit_of_a_term_has_its_value_on_every_input() {
        let mut random = fastrand::Rng::with_seed(1);
        for width in [3, 4].repeat(100) {
            term::clear();
            let open = [variable(width), variable(width)];
            let term = random_term(&mut random, &open, 2);
            let [circuit] = Dag::of(&[term]).rebuild([term], spell_out);
            let mut diagrams = Diagrams::new(&[circuit], u64::MAX).unwrap();
            let word = diagrams.word(circuit).unwrap();
            for both in 0..1 << (2 * width) {
                let known = [both, both >> width].map(|it| Bits::new(width, it));
                let inputs: Assignment = open.into_iter().zip(known).collect();
                let follow = |&edge: &Edge| {
                    diagrams.order.iter().zip(0..).fold(edge, |edge, ((variable, bit), level)| {
                        let is_set = inputs[variable].bit(*bit).is_true();
                        diagrams.nodes.branches(edge, level)[usize::from(is_set)]
                    })
                };
                let found: Word = word.iter().map(follow).collect();
                assert_eq!(found, words::constant(evaluate([term], &inputs)[0]));
            }
        }
    }

    #[test]
    fn a_claim_with_a_choice_holds_just_if_trying_everything_says_so() {
        let (mut random, mut held) = (fastrand::Rng::with_seed(2), 0);
        for _ in 0..200 {
            term::clear();
            let open = [(); 3].map(|()| variable(3));
            let assumed = random_term(&mut random, &open[..2], 1).ult(3);
            let goal =
                random_term(&mut random, &open, 1).equals(random_term(&mut random, &open, 1));
            let holds_at = |inputs: u128| {
                (0..8).any(|choice| {
                    let known = [inputs, inputs >> 3, choice].map(|it| Bits::new(3, it));
                    evaluate([!assumed | goal], &open.into_iter().zip(known).collect())[0].is_true()
                })
            };
            match decide(assumed, goal, &open[2..]).unwrap() {
                Decision::Fails(inputs) => {
                    let [low, high] = evaluate([open[0], open[1]], &inputs);
                    assert!(!holds_at(high.concat(low).known().unwrap()));
                }
                _ => {
                    assert!((0..64).all(holds_at));
                    held += 1;
                }
            }
        }
        assert!((40..160).contains(&held), "{held}");
    }

    #[test]
    fn one_wrong_input_is_found_among_wide_integers_and_in_a_table() {
        let [x, y, half] = [variable(64), variable(64), variable(16)];
        let sums = ((x ^ y) + ((x & y) << 1)).equals(x + y);
        let is_positive = !half.sign() & !half.is_nan();
        let root = half.zext(10).zext(16).sqrt();
        let roots = !is_positive | root.ult(Bits::float(16, 1.0));
        for (goal, input, value) in [(sums, y, 0x1234_5678_9abc_def1), (roots, half, 0x123)] {
            assert!(matches!(decide(Bits::TRUE, goal, &[]), Some(Decision::Holds)));
            let Some(Decision::Fails(inputs)) =
                decide(Bits::TRUE, goal & input.differs(Bits::new(input.width(), value)), &[])
            else {
                panic!("it was not refuted");
            };
            assert_eq!(inputs[&input].known(), Some(value));
        }
    }

    #[test]
    fn running_out_of_steps_decides_nothing() {
        let [x, y] = [variable(8), variable(8)];
        let claim =
            Claim { assumed: Bits::TRUE, goal: (x + y).differs(x - y), choices: Vec::new() };
        let mut left = u64::MAX;
        assert!(matches!(claim.decide_by_diagrams(&mut left), Some(Decision::Fails(_))));
        assert!(
            (0..u64::MAX - left).all(|mut steps| claim.decide_by_diagrams(&mut steps).is_none())
        );
        assert!(decide(Bits::TRUE, Bits::unknown("f", &[x], 1), &[]).is_none());
    }
}
