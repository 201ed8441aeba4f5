//! Whether each function of one module refines its namesake in another.

use eggfold::amdgpu::Amdgcn;
use eggfold::validate::{Validator, Verdict};
use pyo3::prelude::*;

use crate::call::detached;
use crate::error::{Error, parse};

#[derive(IntoPyObject)]
pub(crate) struct Finding {
    function: String,
    status: &'static str,
    detail: String,
}

#[pyfunction]
pub(crate) fn check(
    py: Python<'_>,
    before: &str,
    after: &str,
    solver: bool,
) -> PyResult<Vec<Finding>> {
    detached(py, || {
        let before = parse(before).map_err(|error| error.within("before"))?;
        let after = parse(after).map_err(|error| error.within("after"))?;
        let tester = Validator::new().target(&Amdgcn);
        let prover = solver.then(|| tester.with_solver(Validator::DEFAULT_EFFORT)).flatten();
        let verdicts =
            prover.unwrap_or(tester).compare(&before, &after).map_err(Error::argument)?;
        let findings = verdicts.iter().map(|it| Finding {
            function: it.function.to_string(),
            status: status(&it.verdict),
            detail: it.verdict.to_string(),
        });
        Ok(findings.collect())
    })
}

fn status(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::Identical => "identical",
        Verdict::Proved => "proved",
        Verdict::Tested { .. } => "tested",
        Verdict::Refuted(_) => "refuted",
        _ => "undecided",
    }
}
