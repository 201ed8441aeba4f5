//! The decision tree: every enabled pattern, merged where they begin alike and keyed by op.

use std::collections::VecDeque;
use std::fmt::{self, Write};
use std::sync::OnceLock;

use super::arm::Arm;
use super::search::{Accept, Case, Program, Step, mark};
use super::variant::{MAX_PLACES, Place, Test};
use super::{ArmId, RuleSet};
use crate::graph::leaf;
use crate::op::Op;
use crate::pattern::{TermId, TermKind};

#[derive(Default)]
struct Branch {
    accepts: Vec<Accept>,
    switches: Vec<Switch>,
    checks: Vec<(Test, Branch)>,
}

/// Looks at each node of one class once, whatever the number of ops that patterns want there.
struct Switch {
    place: Place,
    operands: Place,
    ops: Vec<Op>,
    branches: Vec<Branch>,
}

#[derive(Default)]
struct Root {
    arms: Vec<ArmId>,
    /// Built when a node of this op is first met, which keeps start-up short.
    program: OnceLock<Program>,
}

pub(crate) struct Tree {
    /// By `Op::index`.
    roots: Vec<Root>,
    /// The arms whose pattern names no op at its root.
    unrooted: Vec<ArmId>,
}

impl Tree {
    pub(crate) fn new(arms: impl Iterator<Item = (ArmId, &'static Arm)>) -> Tree {
        let mut tree =
            Tree { roots: Op::all().map(|_| Root::default()).collect(), unrooted: Vec::new() };
        arms.for_each(|(id, arm)| tree.file(id, arm, arm.pattern));
        tree
    }

    /// Files an arm under each op that its pattern's root may be.
    fn file(&mut self, id: ArmId, arm: &Arm, root: TermId) {
        let arms = match arm.term(root).kind {
            TermKind::Both(_, pattern) => return self.file(id, arm, pattern),
            TermKind::Either(first, second) => {
                return [first, second].into_iter().for_each(|root| self.file(id, arm, root));
            }
            TermKind::Apply { op, .. } => &mut self.roots[op.index()].arms,
            TermKind::Variable(_) | TermKind::Wildcard => &mut self.unrooted,
            TermKind::Poison => &mut self.roots[leaf::poison::OP.index()].arms,
            TermKind::Undef => &mut self.roots[leaf::undef::OP.index()].arms,
            TermKind::Vector(_) => &mut self.unrooted,
            _ => &mut self.roots[leaf::constant::OP.index()].arms,
        };
        if arms.last() != Some(&id) {
            arms.push(id);
        }
    }

    #[inline]
    pub(super) fn program(&self, op: Op, rules: &RuleSet) -> Option<&Program> {
        let root = &self.roots[op.index()];
        if root.arms.is_empty() && self.unrooted.is_empty() {
            return None;
        }
        Some(root.program.get_or_init(|| self.compile(op, rules)))
    }

    #[cold]
    fn compile(&self, op: Op, rules: &RuleSet) -> Program {
        let mut program = Program::default();
        let mut waiting = VecDeque::from([(None, self.grow(op, rules))]);
        while let Some((case, branch)) = waiting.pop_front() {
            let start = program.steps.len() as u32;
            branch.flatten(&mut program, &mut waiting);
            program.steps.push(Step::End);
            case.into_iter().for_each(|case: usize| program.cases[case].start = start);
        }
        program
    }

    fn grow(&self, op: Op, rules: &RuleSet) -> Branch {
        let mut branch = Branch::default();
        for &arm in self.roots[op.index()].arms.iter().chain(&self.unrooted) {
            for mut variant in rules.arm(arm).arm.variants() {
                let tests = std::mem::take(&mut variant.tests);
                let rest = match tests.first() {
                    Some(&Test::Op { place: 0, op: wanted, .. }) if wanted != op => continue,
                    Some(Test::Op { place: 0, .. }) => &tests[1..],
                    _ => &tests[..],
                };
                if usize::from(variant.places) <= MAX_PLACES {
                    let accept = Accept { arm, variant };
                    rest.iter().fold(&mut branch, Branch::child).accepts.push(accept);
                }
            }
        }
        branch
    }

    /// The ops that its patterns start with, unless one matches any.
    pub(crate) fn root_ops(&self) -> Option<Vec<Op>> {
        self.unrooted
            .is_empty()
            .then(|| Op::all().filter(|op| !self.roots[op.index()].arms.is_empty()).collect())
    }

    /// Draws the tree, one test a line.
    pub(crate) fn draw(&self, rules: &RuleSet, out: &mut String) -> fmt::Result {
        let mut ops: Vec<Op> =
            Op::all().filter(|op| !self.roots[op.index()].arms.is_empty()).collect();
        ops.sort();
        for op in ops {
            writeln!(out, "{op}{}", operand_places(1, op))?;
            self.grow(op, rules).draw(rules, 1, out)?;
        }
        Ok(())
    }
}

fn operand_places(first: Place, op: Op) -> String {
    let places: Vec<String> =
        (0..op.arity()).map(|index| format!("%{}", usize::from(first) + index)).collect();
    if places.is_empty() { String::new() } else { format!("({})", places.join(", ")) }
}

impl Branch {
    fn child(&mut self, test: &Test) -> &mut Branch {
        let &Test::Op { place, op, operands } = test else {
            let index = position_or_push(
                &mut self.checks,
                |(known, _)| known == test,
                || (test.clone(), Branch::default()),
            );
            return &mut self.checks[index].1;
        };
        let empty = || Switch { place, operands, ops: Vec::new(), branches: Vec::new() };
        let index = position_or_push(&mut self.switches, |switch| switch.place == place, empty);
        let switch = &mut self.switches[index];
        let index = position_or_push(&mut switch.ops, |&known| known == op, || op);
        switch.branches.resize_with(switch.ops.len(), Branch::default);
        &mut switch.branches[index]
    }

    /// Adds its steps. The branch of each case is left waiting, with that case's number.
    fn flatten(self, program: &mut Program, waiting: &mut VecDeque<(Option<usize>, Branch)>) {
        for accept in self.accepts {
            let number = program.accepts.len() as u32;
            program.steps.push(Step::Accept { number, refusals: Default::default() });
            program.accepts.push(accept);
        }
        for Switch { place, operands, ops, branches } in self.switches {
            let (first, marks) =
                (program.cases.len(), ops.iter().fold(0, |all, &op| all | mark(op)));
            let count = ops.len() as u16;
            program.steps.push(Step::Switch { place, operands, marks, first: first as u32, count });
            program.cases.extend(ops.into_iter().map(|op| Case { op, start: 0 }));
            waiting.extend((first..).map(Some).zip(branches));
        }
        for (test, branch) in self.checks {
            let at = program.steps.len();
            program.steps.push(Step::End);
            branch.flatten(program, waiting);
            let past = program.steps.len() as u32;
            program.steps[at] = match test {
                Test::Type(place, ty) => Step::Type { place, ty, past },
                test => Step::Check { test: Box::new(test), past },
            };
        }
    }

    fn draw(&self, rules: &RuleSet, depth: usize, out: &mut String) -> fmt::Result {
        let indent = "  ".repeat(depth);
        for accept in &self.accepts {
            let entry = rules.arm(accept.arm);
            writeln!(out, "{indent}-> {}: {}", entry.rule.name(), entry.arm.text())?;
        }
        for switch in &self.switches {
            for (&op, branch) in switch.ops.iter().zip(&switch.branches) {
                writeln!(
                    out,
                    "{indent}%{} is {op}{}",
                    switch.place,
                    operand_places(switch.operands, op)
                )?;
                branch.draw(rules, depth + 1, out)?;
            }
        }
        for (test, branch) in &self.checks {
            match test {
                Test::Literal(place, TermKind::Float(value)) => {
                    writeln!(out, "{indent}%{place} is {:?}", f64::from_bits(*value))
                }
                Test::Literal(place, TermKind::Int(value)) => {
                    writeln!(out, "{indent}%{place} is {value}")
                }
                Test::Literal(place, TermKind::Vector(lanes)) => {
                    writeln!(out, "{indent}%{place} is {lanes:?}")
                }
                Test::Type(place, ty) => writeln!(out, "{indent}%{place} has type {ty}"),
                Test::Flags(place, flags) => writeln!(out, "{indent}%{place} has flags {flags:?}"),
                Test::Same(first, second) => writeln!(out, "{indent}%{second} is %{first}"),
                Test::Swapped(first, second) => {
                    writeln!(out, "{indent}%{second} is %{first} swapped")
                }
                Test::Op { .. } | Test::Literal(..) => Ok(()),
            }?;
            branch.draw(rules, depth + 1, out)?;
        }
        Ok(())
    }
}

fn position_or_push<T>(
    list: &mut Vec<T>,
    wanted: impl Fn(&T) -> bool,
    make: impl FnOnce() -> T,
) -> usize {
    list.iter().position(wanted).unwrap_or_else(|| {
        list.push(make());
        list.len() - 1
    })
}
