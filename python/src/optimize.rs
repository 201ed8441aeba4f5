//! IR to IR.

use eggfold::{egraph, text};
use pyo3::prelude::*;

use crate::call::detached;
use crate::error::{Error, parse};
use crate::options::Rewriting;

/// An optimizer with its rules built, which Python keeps between calls.
#[pyclass(frozen)]
pub(crate) struct Optimizer(egraph::Optimizer);

#[pymethods]
impl Optimizer {
    #[new]
    fn new(py: Python<'_>, rewriting: Rewriting) -> PyResult<Optimizer> {
        detached(py, || {
            let optimizer = egraph::Optimizer::new(&rewriting.filter()).map_err(Error::argument)?;
            Ok(Optimizer(optimizer.settings(rewriting.settings()?)))
        })
    }

    fn optimize(&self, py: Python<'_>, ir: &str) -> PyResult<String> {
        detached(py, || {
            let mut module = parse(ir)?;
            self.0.optimize(&mut module);
            Ok(text::print(&module))
        })
    }
}
