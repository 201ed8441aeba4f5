//! Matches the arms at one node. It takes the decision tree for the node's op, laid out as a flat
//! [`Program`] so that a search touches little memory, and gives each match with the nodes at its places.

use super::ArmId;
use super::refusals::{Refusals, Situation};
use super::variant::{MAX_PLACES, Place, Test, Variant, swapped};
use crate::graph::{Graph, Id, Node, Slots};
use crate::ir::{Constant, Type, TypedConstant};
use crate::op::{Definition, Op};
use crate::pattern::{TermKind, literal_bits};

/// A class's newest nodes past this many are not looked through, which bounds each search.
const MAX_NODES_SEARCHED: usize = 8;
/// The same for the classes that its transparent edges lead to.
const MAX_VARIANTS_SEARCHED: usize = 4;

/// A variant at the end of its path.
pub(crate) struct Accept {
    pub(crate) arm: ArmId,
    pub(crate) variant: Variant,
}

pub(super) enum Step {
    /// The variant with this number has matched.
    Accept {
        number: u32,
        refusals: Refusals,
    },
    /// Looks at each node of one class once, and runs the case for its op, which has its [`mark`] in `marks`.
    Switch {
        place: Place,
        operands: Place,
        marks: u32,
        first: u32,
        count: u16,
    },
    /// Goes on at the step `past` unless the test holds.
    Check {
        test: Box<Test>,
        past: u32,
    },
    /// The same for the commonest test.
    Type {
        place: Place,
        ty: Type,
        past: u32,
    },
    End,
}

pub(super) struct Case {
    pub(super) op: Op,
    /// Its first step.
    pub(super) start: u32,
}

/// One bit that stands for an op, and for a few others.
#[inline]
pub(super) fn mark(op: Op) -> u32 {
    1 << (op.address() / size_of::<Definition>() % 32)
}

#[derive(Default)]
pub(crate) struct Program {
    pub(super) steps: Vec<Step>,
    pub(super) cases: Vec<Case>,
    pub(super) accepts: Vec<Accept>,
}

#[derive(Clone, Copy)]
pub(crate) struct Query {
    pub(crate) root: Id,
    /// The arms that are sure to be refused in it are left out.
    pub(crate) situation: Situation,
    /// Only the matches that look through a refinement are wanted.
    pub(crate) must_look_through: bool,
}

impl Query {
    /// Asks for every match.
    pub(crate) fn at(root: Id) -> Query {
        Query { root, situation: Situation::default(), must_look_through: false }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Found<'r> {
    pub(crate) accept: &'r Accept,
    pub(crate) refusals: &'r Refusals,
    /// For [`Matches::places`].
    pub(crate) places: usize,
}

#[derive(Default)]
pub(crate) struct Matches<'r> {
    /// Those of one search are in the order of their arms.
    pub(crate) found: Vec<Found<'r>>,
    /// At each place, the node that was found there, or else the class. A copy of a whole chunk is quick.
    places: Vec<[Id; CHUNK]>,
}

const CHUNK: usize = 8;

impl Matches<'_> {
    /// The places of a match.
    #[inline]
    pub(crate) fn places(&self, start: usize) -> &[Id] {
        self.places[start..].as_flattened()
    }

    /// How many matches and places there are, for [`Matches::truncate`].
    #[inline]
    pub(crate) fn end(&self) -> (usize, usize) {
        (self.found.len(), self.places.len())
    }

    #[inline]
    pub(crate) fn truncate(&mut self, (found, places): (usize, usize)) {
        self.found.truncate(found);
        self.places.truncate(places);
    }
}

impl Program {
    /// Adds the matches that are rooted at one node.
    #[inline]
    pub(crate) fn search<'r>(&'r self, graph: &Graph, query: Query, matches: &mut Matches<'r>) {
        let mut search = Search {
            program: self,
            graph,
            places: [query.root; MAX_PLACES + CHUNK],
            start: matches.found.len(),
            matches,
            situation: query.situation,
            accepts: !query.must_look_through,
        };
        search.load(1, graph.node(query.root));
        search.run(0);
    }
}

/// A vector literal as a constant of a type, unless its lanes do not fit that.
pub(crate) fn vector_constant(lanes: &[TermKind], ty: Type) -> Option<Constant> {
    let lane = |lane: &TermKind| {
        let value = match lane {
            TermKind::Poison => Constant::Poison,
            literal => Constant::Bits(literal_bits(literal, ty)?),
        };
        Some(TypedConstant { ty: ty.element(), value })
    };
    (ty.lanes() == Some(lanes.len() as u32)).then_some(())?;
    Some(Constant::vector(lanes.iter().map(lane).collect::<Option<_>>()?))
}

struct Search<'a, 'r> {
    program: &'r Program,
    graph: &'a Graph,
    places: [Id; MAX_PLACES + CHUNK],
    matches: &'a mut Matches<'r>,
    /// Where the matches of this search begin.
    start: usize,
    situation: Situation,
    /// Whether a match that ended here would be wanted.
    accepts: bool,
}

impl<'r> Search<'_, 'r> {
    /// Puts a node's operands at the places from `first` on. No place after those is in use yet.
    #[inline]
    fn load(&mut self, first: Place, node: &Node) {
        match node.holds() {
            Slots::Direct => {
                self.places[first.into()..][..Node::SLOTS].copy_from_slice(node.slots())
            }
            _ => self.load_gathered(first, node),
        }
    }

    #[cold]
    fn load_gathered(&mut self, first: Place, node: &Node) {
        let places = self.places[first.into()..].iter_mut();
        places.zip(&*self.graph.operands(node)).for_each(|(place, &operand)| *place = operand);
    }

    #[inline]
    fn accept(&mut self, accept: &'r Accept, refusals: &'r Refusals) {
        let Matches { found, places } = &mut *self.matches;
        let (new, chunks) =
            (Found { accept, refusals, places: places.len() }, self.places.as_chunks().0);
        places.push(chunks[0]);
        if usize::from(accept.variant.places) > CHUNK {
            places.extend(&chunks[1..usize::from(accept.variant.places).div_ceil(CHUNK)]);
        }
        found.push(new);
        let own = &mut found[self.start..];
        let mut at = own.len() - 1;
        while at > 0 && own[at - 1].accept.arm > accept.arm {
            own[at] = own[at - 1];
            at -= 1;
        }
        own[at] = new;
    }

    fn run(&mut self, mut next: u32) {
        let (program, graph) = (self.program, self.graph);
        loop {
            let step = &program.steps[next as usize];
            next += 1;
            match *step {
                Step::Accept { number, ref refusals } => {
                    if self.accepts && !refusals.contain(self.situation) {
                        self.accept(&program.accepts[number as usize], refusals);
                    }
                }
                Step::Switch { place, operands, marks, first, count } => {
                    let class = self.places[usize::from(place)];
                    let cases = || &program.cases[first as usize..][..count.into()];
                    if !graph.is_alone(class)
                        || graph.has_variants && graph.class(class).has_variants
                    {
                        self.try_class(cases(), place, operands);
                    } else if marks & mark(graph.node(class).op()) != 0 {
                        self.try_node(cases(), operands, class);
                    }
                }
                Step::Type { place, ty, past } => {
                    if graph.node(self.places[usize::from(place)]).ty().element() != ty {
                        next = past;
                    }
                }
                Step::Check { ref test, past } => {
                    if !self.passes(test) {
                        next = past;
                    }
                }
                Step::End => return,
            }
        }
    }

    fn try_class(&mut self, cases: &[Case], place: Place, operands: Place) {
        let (graph, class) = (self.graph, self.places[usize::from(place)]);
        let try_members = |this: &mut Self, class: Id| {
            for id in graph.members(class).take(MAX_NODES_SEARCHED) {
                this.places[usize::from(place)] = id;
                this.try_node(cases, operands, id);
            }
        };
        try_members(self, class);
        if graph.class(class).has_variants {
            let accepts = std::mem::replace(&mut self.accepts, true);
            for variant in graph.variants(class).into_iter().take(MAX_VARIANTS_SEARCHED) {
                try_members(self, variant);
            }
            self.accepts = accepts;
        }
        self.places[usize::from(place)] = class;
    }

    #[inline]
    fn try_node(&mut self, cases: &[Case], operands: Place, id: Id) {
        let node = self.graph.node(id);
        if let Some(case) = cases.iter().find(|case| case.op == node.op()) {
            self.load(operands, node);
            self.run(case.start);
        }
    }

    fn passes(&self, test: &Test) -> bool {
        let id = |place: &Place| self.places[usize::from(*place)];
        let node = |place: &Place| self.graph.node(id(place));
        match test {
            Test::Literal(place, TermKind::Vector(lanes)) => {
                let constant = vector_constant(lanes, node(place).ty());
                constant.is_some() && constant == self.graph.constant(id(place))
            }
            Test::Literal(place, literal) => {
                let node = node(place);
                node.bits().is_some_and(|bits| literal_bits(literal, node.ty()) == Some(bits))
            }
            Test::Type(place, ty) => node(place).ty().element() == *ty,
            Test::Flags(place, flags) => node(place).flags().contains(*flags),
            Test::Same(first, second) => self.graph.find(id(first)) == self.graph.find(id(second)),
            Test::Swapped(first, second) => {
                node(first).bits().map(|code| swapped(code as i128) as u128) == node(second).bits()
            }
            Test::Op { .. } => false,
        }
    }
}
