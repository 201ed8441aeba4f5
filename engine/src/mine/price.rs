//! What code costs under a set of rules.
//!
//! It takes a function, or an expression that it makes into one, and runs the real rules, costs and
//! extraction on that. So the miner has no cost model of its own, and sees only what the rules miss.

use super::condition::Condition;
use super::cut::Cut;
use super::expr::{Expr, Form};
use crate::cfg::{Cfg, Loops};
use crate::codegen::{Selector, select_observed};
use crate::egraph::{Extraction, FunctionGraph, InstructionCount, Settings};
use crate::graph::{Graph, Id, Node, Uniformity};
use crate::ir::{Body, Constant, Kind, Type, Value, ValueId};
use crate::op::Op;
use crate::rule::RuleSet;
use crate::semantics::FloatMode;

/// A function of the workload.
pub(super) struct Function {
    pub(super) name: String,
    pub(super) body: Body,
    pub(super) mode: FloatMode,
    /// There is none if the result is IR.
    pub(super) selector: Option<Box<dyn Selector + Send + Sync>>,
}

/// Sees an e-graph and what was extracted from it.
type Observer<'a> = dyn FnMut(&Graph, &Extraction) + 'a;

/// A function's selector, for other code.
struct Borrowed<'a>(&'a dyn Selector, &'a [Uniformity]);

impl Selector for Borrowed<'_> {
    fn operand_form(&self, graph: &Graph, node: &Node, index: usize) -> Option<Op> {
        self.0.operand_form(graph, node, index)
    }

    fn cost(&self, graph: &Graph, node: Id) -> Option<u32> {
        self.0.cost(graph, node)
    }

    fn mode(&self) -> FloatMode {
        self.0.mode()
    }

    fn uniformities(&self) -> &[Uniformity] {
        self.1
    }

    fn uniformity_rule(&self) -> fn(&Node, Uniformity) -> Uniformity {
        self.0.uniformity_rule()
    }
}

impl Function {
    /// What it costs, unless it cannot be selected.
    pub(super) fn cost(&self, rules: &RuleSet, observe: &mut Observer<'_>) -> Option<u64> {
        let selector = self.selector.as_deref().map(|it| it as &dyn Selector);
        self.cost_of(&self.body, selector, rules, observe)
    }

    /// What it would cost here to compute some expressions on the inputs of a cut, beside those of
    /// the cut's parts that have other users.
    pub(super) fn price(&self, cut: &Cut, roots: &[&Expr], rules: &RuleSet) -> Option<u64> {
        let mut trial = Trial::new(&cut.pattern.inputs());
        for fact in &cut.facts {
            if let &Condition::FitsUnsigned(input, bits) = fact {
                trial.body[ValueId::new(input)].set_range(0, 1 << bits);
            }
        }
        trial.add(&cut.pattern, true);
        let mut live: Vec<ValueId> = cut.shared.iter().map(|&part| trial.parts[part]).collect();
        live.extend(roots.iter().map(|root| trial.add(root, false)));
        self.price_trial(trial, &live, &cut.uniformities, rules)
    }

    /// What one op costs here, on inputs of one uniformity.
    pub(super) fn price_op(&self, op: &Expr, of: Uniformity, rules: &RuleSet) -> Option<u64> {
        let inputs = op.inputs();
        let mut trial = Trial::new(&inputs);
        let root = trial.add(op, false);
        self.price_trial(trial, &[root], &vec![of; inputs.len()], rules)
    }

    fn price_trial(
        &self,
        mut trial: Trial,
        live: &[ValueId],
        uniformities: &[Uniformity],
        rules: &RuleSet,
    ) -> Option<u64> {
        trial.push(Value::new(Kind::Return, Type::VOID, live));
        let selector = self.selector.as_deref().map(|it| Borrowed(it, uniformities));
        let selector = selector.as_ref().map(|it| it as &dyn Selector);
        self.cost_of(&trial.body, selector, rules, &mut |_, _| {})
    }

    fn cost_of(
        &self,
        body: &Body,
        selector: Option<&dyn Selector>,
        rules: &RuleSet,
        observe: &mut Observer<'_>,
    ) -> Option<u64> {
        let settings = Settings::default();
        let Some(selector) = selector else {
            let mut function = FunctionGraph::new(body, self.mode, rules, settings);
            function.saturate();
            let extraction = function.extract(&InstructionCount)?;
            observe(function.graph(), &extraction);
            return Some(extraction.total_cost());
        };
        let (cfg, body) = (Cfg::new(body), &mut body.clone());
        let loops = Loops::new(body, &cfg);
        Some(select_observed(body, &cfg, &loops, selector, rules, settings, observe).ok()?.cost)
    }
}

/// A function of one block that is made from expressions.
struct Trial {
    body: Body,
    parts: Vec<ValueId>,
}

impl Trial {
    fn new(inputs: &[Type]) -> Trial {
        let mut body = Body::default();
        body.add_block();
        for (index, &ty) in inputs.iter().enumerate() {
            body.add(Value::new(Kind::Param(index as u32), ty, &[]));
        }
        Trial { body, parts: Vec::new() }
    }

    fn push(&mut self, value: Value) -> ValueId {
        let id = self.body.add(value);
        self.body[Body::ENTRY].instructions.push(id);
        id
    }

    fn add(&mut self, expr: &Expr, is_pattern: bool) -> ValueId {
        match &expr.form {
            &Form::Input(index) => ValueId::new(index),
            &Form::Part(index) => self.parts[index],
            &Form::Literal(bits) => self.body.add_constant(expr.ty, Constant::Bits(bits)),
            Form::Named(_) | Form::Computed(_) => unreachable!("only literals are priced"),
            Form::Apply(op, flags, operands) => {
                let index = self.parts.len();
                self.parts.extend(is_pattern.then_some(ValueId::default()));
                let operands: Vec<ValueId> =
                    operands.iter().map(|operand| self.add(operand, is_pattern)).collect();
                let id =
                    self.push(Value::new(Kind::Op(*op), expr.ty, &operands).with_flags(*flags));
                if is_pattern {
                    self.parts[index] = id;
                }
                id
            }
        }
    }
}
