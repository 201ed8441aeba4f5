//! Validation by symbolic encoding. It takes two functions and gives a verdict, unless one of them
//! cannot be encoded. Inputs are sampled first, since that is quick, and then the solver is asked.

use super::encode::{Obstacle, Origin, World, encode};
use super::inputs::Inputs;
use super::refinement::{Pair, Rounding};
use super::search::{Finding, Search};
use super::{Side, Subject, Verdict, is_inexact};
use crate::prove::solver::Solver;
use crate::semantics::term;

/// How many inputs are tried before the solver is.
const FIRST_SAMPLES: usize = 32;

pub(super) struct ByTerms<'a> {
    pub(super) subjects: [Subject<'a>; 2],
    pub(super) solver: Option<&'a Solver>,
    pub(super) samples: usize,
}

impl ByTerms<'_> {
    pub(super) fn check(&mut self) -> Result<Verdict, Obstacle> {
        let exact = self.with_and_without_undef(Rounding::Exact)?;
        if !matches!(exact, Verdict::Refuted(_)) || !self.subjects[0].instructions().any(is_inexact)
        {
            return Ok(exact);
        }
        if let refuted @ Verdict::Refuted(_) = self.with_and_without_undef(Rounding::Ignored)? {
            return Ok(refuted);
        }
        self.solver = None;
        Ok(match self.search(Rounding::Close, &[])? {
            Verdict::Tested { inputs, .. } => {
                Verdict::Tested { inputs, why: "its flags allow another rounding".into() }
            }
            _ => Verdict::Undecided(
                "the results differ, but its flags allow another rounding".into(),
            ),
        })
    }

    fn with_and_without_undef(&mut self, rounding: Rounding) -> Result<Verdict, Obstacle> {
        let plain = self.search(rounding, &[])?;
        let parameters = self.reused_parameters();
        if parameters.is_empty() || !matches!(plain, Verdict::Proved | Verdict::Tested { .. }) {
            return Ok(plain);
        }
        if plain != Verdict::Proved {
            self.solver = None;
        }
        let why = match self.search(rounding, &parameters) {
            Ok(Verdict::Tested { why, .. } | Verdict::Undecided(why)) | Err(Obstacle(why)) => why,
            Ok(decided) => return Ok(if decided == Verdict::Proved { plain } else { decided }),
        };
        let why = format!("proved but for undef arguments, where {why}");
        Ok(if plain == Verdict::Proved {
            Verdict::Tested { inputs: self.samples, why }
        } else {
            plain
        })
    }

    /// The parameters that the later function reads more than once, and that may be undef. The
    /// others need not be modelled as undef: read once, an undef is just some value, and the
    /// earlier function may see the same one.
    fn reused_parameters(&self) -> Vec<usize> {
        let [before, after] = self.subjects;
        let params = before.function.params.iter().enumerate();
        let mut open: Vec<usize> =
            params.filter(|it| !it.1.attributes.has("noundef")).map(|it| it.0).collect();
        let encoded =
            with_fresh_terms(|| encode(after, Side::After, &mut World::new(before, &open)?));
        if let Some(Ok(behaviour)) = encoded {
            let reads = |index| {
                behaviour
                    .choices
                    .iter()
                    .filter(|it| it.origin == Origin::Parameter(index, 0))
                    .count()
            };
            open.retain(|&index| reads(index) > 1);
        }
        open
    }

    fn search(&mut self, rounding: Rounding, may_be_undef: &[usize]) -> Result<Verdict, Obstacle> {
        let verdict = with_fresh_terms(|| {
            let pair = Pair::new(self.subjects, may_be_undef)?;
            if rounding != Rounding::Exact && pair.before.has_inexact_effects {
                return Ok(Verdict::Undecided(
                    "a rounding that flags leave open reaches a branch or memory".into(),
                ));
            }
            let mut search = Search::new(&pair, rounding, Inputs::new(self.subjects));
            let (mut finding, mut why) = (Finding::Unknown, "no solver was used");
            if let Some(solver) = self.solver {
                why = "the solver gave up";
                finding = match search.sample(FIRST_SAMPLES, None) {
                    Finding::Wrong => Finding::Wrong,
                    _ => search.solve(solver),
                };
            }
            if finding == Finding::Right {
                return Ok(Verdict::Proved);
            }
            if finding == Finding::Unknown {
                finding = search.sample(self.samples, self.solver);
            }
            Ok(match finding {
                Finding::Right => Verdict::Tested { inputs: self.samples, why: why.into() },
                Finding::Unknown => {
                    Verdict::Undecided("it has too many choices to try them all".into())
                }
                Finding::Wrong if pair.before.is_abstract || pair.after.is_abstract => {
                    return Err(Obstacle(
                        "terms do not tell all about its calls or pointers".into(),
                    ));
                }
                Finding::Wrong => Verdict::Refuted(pair.describe(self.subjects[0], &search.tape)),
            })
        });
        verdict.unwrap_or_else(|| Err(Obstacle("one of its ops has no meaning as terms".into())))
    }
}

/// Runs `work` with an empty arena of terms. Gives `None` if some meaning asked for the value of a
/// symbolic term, because the terms then do not describe all that it does.
fn with_fresh_terms<T>(work: impl FnOnce() -> T) -> Option<T> {
    term::clear();
    Some(work()).filter(|_| !term::has_escaped())
}
