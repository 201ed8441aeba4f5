//! Both sides of an arm as one graph of primitives.
//!
//! It takes an instance, runs the ops' meanings on symbolic inputs, and gives the terms that they
//! build, each with what the flags of its op allow.

use smallvec::smallvec;

use crate::op::{Choices, Flags, Scalar};
use crate::prove::form::Kind;
use crate::prove::instance::Instance;
use crate::prove::side::{Chooser, Copies, Given, Role, Side};
use crate::semantics::Bits;
use crate::semantics::primitive::Primitive;
use crate::semantics::term::{self, Dag, Term, variable};

/// What a variable stands for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    /// A lane of an input or a constant, by node.
    Bits(usize, usize),
    /// Whether that lane is poison.
    Poison(usize, usize),
    /// Whether `nsz` flips a zero.
    Flip,
    /// Another choice of one bit, such as whether `fmuladd` is fused.
    Choice,
}

/// What is known of the op that a term comes from.
#[derive(Clone, Copy, Default)]
pub(super) struct Owner {
    pub(super) flags: Flags,
    /// It is on the side that is replaced.
    pub(super) is_original: bool,
    /// It is a quotient, a remainder, a conversion, a root or a transcendental function.
    pub(super) is_function: bool,
    /// Anything that is equal over the reals may stand for that function.
    pub(super) is_approximable: bool,
    pub(super) reads_floats: bool,
}

impl Owner {
    /// Whether the replacement need not round where this op does.
    pub(super) fn is_free(&self) -> bool {
        self.is_approximable || self.flags.contains(Flags::REASSOC)
    }
}

pub(super) struct Step {
    pub(super) term: Term,
    pub(super) owner: Owner,
    pub(super) source: Option<Source>,
}

/// What a side gives.
pub(super) struct Output {
    pub(super) lanes: Vec<Scalar>,
    pub(super) undefined: Bits,
}

pub(super) struct Program {
    /// By term.
    pub(super) steps: Vec<Option<Step>>,
    pub(super) original: Output,
    pub(super) replacement: Output,
    /// The root of the original.
    pub(super) root: Owner,
    /// The width of the original's narrowest float.
    pub(super) narrowest: u32,
    /// By node, whether the replacement reads it.
    pub(super) is_read: Vec<bool>,
}

/// Makes each choice of one bit a variable, and the others as plainly as can be.
#[derive(Default)]
struct Variables(Vec<(Bits, Source)>);

impl Variables {
    fn add(&mut self, source: Source, width: u32) -> Bits {
        self.0.push((variable(width), source));
        self.0[self.0.len() - 1].0
    }

    fn source(&self, bits: Bits) -> Option<Source> {
        self.0.iter().find(|it| it.0.term() == bits.term()).map(|it| it.1)
    }

    /// Variables in the shape of a node's value.
    fn like(&mut self, given: &Given, node: usize) -> Copies {
        let lanes = given.values[node][0].iter().enumerate().map(|(lane, it)| Scalar {
            bits: self.add(Source::Bits(node, lane), it.bits.width()),
            poison: self.add(Source::Poison(node, lane), 1),
            ..*it
        });
        smallvec![lanes.collect()]
    }
}

impl Choices for Variables {
    fn choose(&mut self, width: u32) -> Bits {
        if width == 1 { self.add(Source::Choice, 1) } else { Bits::new(width, 0) }
    }

    fn flip_zero(&mut self) -> Bits {
        self.add(Source::Flip, 1)
    }
}

impl Chooser for Variables {
    fn choose_nan(&mut self, width: u32) -> Bits {
        Bits::float(width, f64::NAN)
    }

    fn keep_denormals(&mut self) -> Bits {
        Bits::FALSE
    }
}

impl Program {
    /// `given` has inputs on which the guard holds. They settle the lanes and flags of the result.
    pub(super) fn new(instance: &Instance<'_>, given: &Given) -> Program {
        let (form, mut variables) = (instance.form, Variables::default());
        let open = symbolic_inputs(instance, given, &mut variables);
        // One evaluation serves both sides, so that they share the ops that they have in common.
        let mut side = Side::new(instance, &open, Role::Original, &mut variables);
        let (mut order, mut outputs) = (Vec::new(), Vec::new());
        let roots = [Role::Original, Role::Replacement].map(|role| instance.root(role));
        let is_read = below(instance, roots[1]);
        for (root, is_original) in roots.into_iter().zip([true, false]) {
            let is_below = below(instance, root);
            for node in (0..form.nodes.len()).filter(|&node| is_below[node]) {
                let parts = side.value(node).into_iter().flat_map(|it| [it.bits, it.poison]);
                order.push((node, is_original, parts.chain([side.undefined]).collect::<Vec<_>>()));
            }
            let undefined = std::mem::replace(&mut side.undefined, Bits::FALSE);
            outputs.push(Output { lanes: side.value(root).to_vec(), undefined });
        }

        let mut terms: Vec<Option<(Term, usize)>> = vec![None; term::with_all(<[Term]>::len)];
        let mut owners = vec![None; form.nodes.len()];
        let mut primitives = vec![Vec::new(); form.nodes.len()];
        for (node, is_original, parts) in order {
            for (bits, term) in Dag::of(&parts).0 {
                terms[index(bits)].get_or_insert_with(|| {
                    primitives[node].push(term.primitive);
                    (term, node)
                });
            }
            owners[node].get_or_insert(is_original);
        }
        let owner = |node| owner(instance, &primitives, node, owners[node] == Some(true));
        let owned: Vec<Owner> = (0..form.nodes.len()).map(owner).collect();
        let mut steps: Vec<Option<Step>> = (terms.into_iter())
            .map(|it| it.map(|(term, node)| Step { term, owner: owned[node], source: None }))
            .collect();
        for &(bits, source) in &variables.0 {
            steps[index(bits)].iter_mut().for_each(|step| step.source = Some(source));
        }
        let originals = (0..form.nodes.len()).filter(|&node| owned[node].is_original);
        let floats = originals.map(|node| instance.ty(node)).filter(|ty| ty.is_float());
        let narrowest = floats.map(|ty| ty.scalar_bits()).min().unwrap_or(0);
        let (replacement, original) = (outputs.remove(1), outputs.remove(0));
        Program { steps, original, replacement, root: owned[roots[0]], narrowest, is_read }
    }

    pub(super) fn step(&self, bits: Bits) -> Option<&Step> {
        self.steps[bits.term()?.0 as usize].as_ref()
    }

    /// Whether some op of the original is of a kind.
    pub(super) fn has(&self, is_wanted: fn(&Owner) -> bool) -> bool {
        self.steps.iter().flatten().any(|step| step.owner.is_original && is_wanted(&step.owner))
    }
}

pub(super) fn index(bits: Bits) -> usize {
    bits.term().map_or(0, |id| id.0 as usize)
}

/// Starts a new arena, with variables for the inputs. A `const` block becomes a term over those, so
/// that it is not rounded, unless it escapes to plain Rust or depends on a fact.
fn symbolic_inputs(instance: &Instance<'_>, given: &Given, variables: &mut Variables) -> Given {
    term::clear();
    let mut open = instance.given(|node, _| variables.like(given, node), &mut Variables::default());
    let assumed = instance.assume(&mut open, &mut |width, _, _| variable(width));
    let has_escaped = assumed.is_literally(0) || term::has_escaped();
    (open.lanes, open.conditions) = (given.lanes.clone(), given.conditions.clone());
    for (id, node) in instance.form.nodes.iter().enumerate() {
        let is_foreign = |(bits, term): &(Bits, Term)| {
            term.primitive == Primitive::Variable && variables.source(*bits).is_none()
        };
        let is_opaque = |lane: &Scalar| Dag::of(&[lane.bits, lane.poison]).0.iter().any(is_foreign);
        if node.is_kept {
            open.values[id].clear();
        } else if matches!(node.kind, Kind::Computed(_))
            && (has_escaped || open.values[id].iter().flatten().any(is_opaque))
        {
            open.values[id] = variables.like(given, id);
        }
    }
    open
}

/// By node, whether `root` is made from it.
fn below(instance: &Instance<'_>, root: usize) -> Vec<bool> {
    let mut is_below = vec![false; instance.form.nodes.len()];
    is_below[root] = true;
    for node in (0..=root).rev() {
        if is_below[node] {
            operands(instance, node).iter().for_each(|&operand| is_below[operand] = true);
        }
    }
    is_below
}

fn operands<'a>(instance: &Instance<'a>, node: usize) -> &'a [usize] {
    match &instance.form.nodes[node].kind {
        Kind::Apply(_, operands, _) => operands,
        _ => &[],
    }
}

/// `primitives` has, by node, those that its meaning is made of.
fn owner(
    instance: &Instance<'_>,
    primitives: &[Vec<Primitive>],
    node: usize,
    is_original: bool,
) -> Owner {
    use Primitive::*;
    let is_transcendental =
        |node: usize| primitives[node].iter().any(|it| matches!(it, Real(_) | Pow));
    let is_function = |node: usize| {
        is_transcendental(node)
            || primitives[node].iter().any(|it| matches!(it, FDiv | FRem | Sqrt | ConvertFloat))
    };
    let has_afn = |node: usize| is_function(node) && instance.flags(node).contains(Flags::AFN);
    // A back end must compute a transcendental function somehow, and IR gives no bound for that.
    let is_expanded = |node| {
        instance.is_machine && node == instance.root(Role::Original) && is_transcendental(node)
    };
    // `afn` is about one function at a time, and the reciprocal of a root counts as one.
    let is_composed = (0..primitives.len()).any(|user| {
        operands(instance, user).contains(&node)
            && (user <= instance.form.pattern) == (node <= instance.form.pattern)
            && (has_afn(user) || is_expanded(user))
            && !instance.flags(user).contains(Flags::REASSOC)
            && !(primitives[user].contains(&FDiv) && primitives[node].contains(&Sqrt))
    });
    Owner {
        flags: instance.flags(node),
        is_original,
        is_function: is_function(node),
        is_approximable: has_afn(node) && !is_composed || is_expanded(node),
        reads_floats: operands(instance, node).iter().any(|&it| instance.ty(it).is_float()),
    }
}
