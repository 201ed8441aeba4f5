//! Chooses how each claim of an arm is decided. It takes them from the narrowest types up, and gives
//! each to z3 or to decision diagrams first, by how those fared with the ones before.

use super::decide::{Claim, Decision, LIMIT};
use super::solver::Solver;

/// What z3's queries for one arm for IR may take together, in halves of the effort of one: for the
/// types at which it must be proved, and for the others.
const SOLVER_SHARES: [u64; 2] = [12, 2];
/// The same for diagrams, whose steps are quicker, and for any arm.
const DIAGRAM_SHARES: [u64; 2] = [32, 2];
/// What the diagrams for one claim may take, in those halves.
const DIAGRAM_SHARE: u64 = 4;
/// Diagrams get a trial once a claim has taken z3 this fraction of its effort.
const STRAIN: u64 = 10;
/// Diagrams that grow by more than this from one claim to the next are likely to grow exponentially.
const GROWTH: u64 = 4;

/// Why a claim need not be proved for its arm to be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Excuse {
    WideType,
    /// Narrow types vouch for the algebra, so products stay unknown functions.
    WideProduct,
}

/// How diagrams have fared.
#[derive(Clone, Copy, PartialEq)]
enum Record {
    /// They are untried, and the last claim took z3 so many steps.
    Untried(u64),
    /// No claim has taken them more than so many steps.
    Won(u64),
    Lost,
}

pub(super) struct Methods {
    solver: Solver,
    record: Record,
    /// The steps that diagrams have left, for the claims without and with an excuse.
    steps: [u64; 2],
}

impl Methods {
    pub(super) fn new(solver: &Solver) -> Methods {
        let steps = DIAGRAM_SHARES.map(|halves| solver.halves(halves));
        Methods { solver: solver.fresh(), record: Record::Untried(0), steps }
    }

    pub(super) fn decide(
        &mut self,
        claim: &Claim,
        excuse: Option<Excuse>,
        is_machine: bool,
    ) -> Decision {
        let (kind, most) = (usize::from(excuse.is_some()), self.solver.halves(DIAGRAM_SHARE));
        let strain = self.solver.halves(2) / STRAIN;
        let first = match self.record {
            Record::Won(steps) => (GROWTH * steps).max(strain).min(most),
            // A trial that fails costs about what the last claim did.
            Record::Untried(steps) if steps > strain && claim.suits_diagrams() => steps.min(most),
            _ => 0,
        };
        if let Some(decision) = self.by_diagrams(claim, kind, first) {
            return decision;
        }
        let before = self.solver.spent();
        let solver = match excuse {
            Some(_) if !is_machine => self.solver.hurried(),
            _ => self.solver.clone(),
        };
        let decision = match !is_machine && before > self.solver.halves(SOLVER_SHARES[kind]) {
            true => Decision::Open(LIMIT.into()),
            false => claim.decide(&solver, excuse != Some(Excuse::WideProduct)),
        };
        if let Record::Untried(steps) = &mut self.record {
            *steps = solver.spent() - before;
        }
        match decision {
            Decision::Open(_) if excuse.is_some() => decision,
            Decision::Open(_) if claim.holds_by_algebra(&solver) => Decision::Holds,
            Decision::Open(_) if first < most => {
                self.by_diagrams(claim, kind, most).unwrap_or(decision)
            }
            _ => decision,
        }
    }

    fn by_diagrams(&mut self, claim: &Claim, kind: usize, limit: u64) -> Option<Decision> {
        let allowed = Some(limit.min(self.steps[kind])).filter(|&steps| steps > 0)?;
        let mut left = allowed;
        let decision = claim.decide_by_diagrams(&mut left);
        self.steps[kind] -= allowed - left;
        self.record = match self.record {
            _ if decision.is_none() => Record::Lost,
            Record::Won(steps) => Record::Won(steps.max(allowed - left)),
            _ => Record::Won(allowed - left),
        };
        decision
    }
}
