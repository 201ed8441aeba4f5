//! The IR verifier: blocks are well formed, definitions dominate uses, and types agree.
//!
//! It takes a module or one body, and gives the first fault with its position. The reader calls it
//! on everything that it reads.

mod op;
mod types;

pub(crate) use op::{check_op, is_op_call};
pub(crate) use types::{check_indices, member_type};

use self::op::Fitting;
use crate::cfg::Cfg;
use crate::ir::{BlockId, Body, Function, Kind, Module, Position, Value, ValueId};

/// Why a body is not valid IR.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct VerifyError {
    /// The cause.
    pub message: String,
    /// Where the instruction at fault was read.
    pub position: Position,
}

type Checked<T = ()> = Result<T, String>;

/// Checks every body of a module. The reader does so too.
pub fn verify(module: &Module) -> Result<(), VerifyError> {
    module.definitions().try_for_each(|(id, function, body)| {
        verify_body(module, function, body).map_err(|error| VerifyError {
            message: format!("in `@{}`: {}", module[id].name, error.message),
            ..error
        })
    })
}

/// Checks a body for a function of `module`, in near-linear time.
pub(crate) fn verify_body(
    module: &Module,
    function: &Function,
    body: &Body,
) -> Result<(), VerifyError> {
    let places = place_instructions(body)?;
    let cfg = (body.blocks.len() > 1).then(|| Cfg::new(body));
    let mut verifier = Verifier { body, places, cfg, edges: vec![Vec::new(); body.blocks.len()] };
    for block in body.block_ids() {
        body.successors(block).iter().for_each(|next| verifier.edges[next.index()].push(block));
    }
    let mut fitting = Fitting::default();
    for block in body.block_ids() {
        for &id in &body[block].instructions {
            let value = &body[id];
            let checked = verifier.check_uses(id, block);
            checked
                .and_then(|()| types::check(&module.types, function, body, value, &mut fitting))
                .map_err(|message| error(value, message))?;
        }
    }
    Ok(())
}

fn error(value: &Value, message: impl Into<String>) -> VerifyError {
    VerifyError { message: message.into(), position: value.position }
}

/// An instruction's block, and its index there.
type Place = Option<(BlockId, u32)>;

/// Checks what a [`Cfg`] relies on, and finds where each instruction is.
fn place_instructions(body: &Body) -> Result<Vec<Place>, VerifyError> {
    let unplaced =
        |message: &str| VerifyError { message: message.into(), position: Position::UNKNOWN };
    if body.blocks.is_empty() || body.blocks.iter().any(|block| block.instructions.is_empty()) {
        return Err(unplaced("a body needs a block, and each block a terminator"));
    }
    let mut places = vec![None; body.values.len()];
    for block in body.block_ids() {
        let (instructions, mut only_phis) = (&body[block].instructions, true);
        for (index, &id) in instructions.iter().enumerate() {
            let value =
                body.values.get(id.index()).ok_or_else(|| unplaced("a block holds no value"))?;
            let is_phi = matches!(value.kind, Kind::Phi(_));
            let fault = if matches!(value.kind, Kind::Param(_) | Kind::Constant(_)) {
                Some("a parameter or a constant is in a block")
            } else if places[id.index()].replace((block, index as u32)).is_some() {
                Some("an instruction is in two places")
            } else if value.is_terminator() != (index + 1 == instructions.len()) {
                Some("a block must end with its only terminator")
            } else if !only_phis && (is_phi || value.is_pad()) {
                Some("only phis may come before a phi or a pad")
            } else if value.successors().contains(&Body::ENTRY) {
                Some("nothing may branch to the entry block")
            } else if value.successors().iter().any(|next| next.index() >= body.blocks.len()) {
                Some("a branch goes to a block that does not exist")
            } else {
                None
            };
            fault.map_or(Ok(()), |message| Err(error(value, message)))?;
            only_phis &= is_phi;
        }
    }
    Ok(places)
}

struct Verifier<'a> {
    body: &'a Body,
    places: Vec<Place>,
    /// A single block needs none.
    cfg: Option<Cfg>,
    /// The predecessors of each block, reachable or not, once for each edge and in order.
    edges: Vec<Vec<BlockId>>,
}

impl Verifier<'_> {
    fn check_uses(&self, id: ValueId, block: BlockId) -> Checked {
        let value = &self.body[id];
        if let Kind::Phi(incoming) = &value.kind {
            self.check_incoming(value, incoming, block)?;
        }
        for (index, &operand) in value.operands.iter().enumerate() {
            let used = self.body.values.get(operand.index()).ok_or("an operand does not exist")?;
            let is_available = match (&value.kind, self.places[operand.index()]) {
                _ if matches!(used.kind, Kind::Param(_) | Kind::Constant(_)) => true,
                (_, None) => return Err(format!("{} is in no block", describe(used))),
                (Kind::Debug(_), _) => true,
                (Kind::Phi(incoming), Some((home, _))) => self.dominates(home, incoming[index]),
                (_, place @ Some((home, _))) if home == block => {
                    place < self.places[id.index()] || !self.is_reachable(block)
                }
                (_, Some((home, _))) => self.dominates(home, block),
            };
            if !is_available {
                return Err(format!("{} is used where it may not be defined yet", describe(used)));
            }
        }
        Ok(())
    }

    fn is_reachable(&self, block: BlockId) -> bool {
        self.cfg.as_ref().is_none_or(|cfg| cfg.is_reachable(block))
    }

    fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        let dominates = |cfg: &Cfg| cfg.is_reachable(a) && cfg.dominates(a, b);
        !self.is_reachable(b) || self.cfg.as_ref().is_none_or(dominates)
    }

    fn check_incoming(&self, phi: &Value, incoming: &[BlockId], block: BlockId) -> Checked {
        let mut entries: smallvec::SmallVec<[_; 8]> = incoming.iter().zip(&phi.operands).collect();
        entries.sort_unstable();
        if incoming.len() != phi.operands.len()
            || !entries.iter().map(|entry| entry.0).eq(&self.edges[block.index()])
        {
            return Err("a phi needs one entry for each edge into its block".into());
        }
        let constant = |id: &ValueId| self.body.values.get(id.index())?.constant();
        let agree = |a, b| a == b || constant(a).is_some_and(|it| Some(it) == constant(b));
        match entries.windows(2).all(|pair| pair[0].0 != pair[1].0 || agree(pair[0].1, pair[1].1)) {
            true => Ok(()),
            false => Err("a phi has different values for the same predecessor".into()),
        }
    }
}

fn describe(value: &Value) -> String {
    match &value.name {
        Some(name) => format!("`%{}`", name.escape_debug()),
        None => format!("the result of an unnamed `{}`", value.opcode()),
    }
}
