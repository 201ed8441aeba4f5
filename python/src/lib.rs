//! The native module of the Python package `eggfold`.
//!
//! It takes and gives plain values, of which the package's Python code makes the public API. A crate
//! builds the same module with its own rules in it by [`module!`].

mod call;
mod check;
mod compile;
mod error;
mod optimize;
mod options;
mod run;

#[doc(hidden)]
pub use pyo3;
use pyo3::prelude::*;

#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Makes a `cdylib` the Python module of this name. It has the built-in rules and those of the crate,
/// and the package's functions take it as their argument `rules`.
///
/// ```ignore
/// mod mined;
///
/// eggfold_python::module!(my_rules);
/// ```
#[macro_export]
macro_rules! module {
    ($name:ident) => {
        /// eggfold, with the rules of this crate.
        #[$crate::pyo3::pymodule(crate = "eggfold_python::pyo3")]
        fn $name(
            module: &$crate::pyo3::Bound<'_, $crate::pyo3::types::PyModule>,
        ) -> $crate::pyo3::PyResult<()> {
            $crate::fill(module)
        }
    };
}

/// eggfold, with the built-in rules.
#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    fill(module)
}

/// Adds all that `eggfold/_native.pyi` declares.
#[doc(hidden)]
pub fn fill(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("EGGFOLD_VERSION", env!("CARGO_PKG_VERSION"))?;
    let file = module.filename()?;
    module.add("FILE", &file)?;
    module.add("FILE_STATUS", module.py().import("os")?.call_method1("stat", (&file,))?)?;
    module.add_class::<compile::Compiler>()?;
    module.add_class::<optimize::Optimizer>()?;
    module.add_function(wrap_pyfunction!(check::check, module)?)?;
    module.add_function(wrap_pyfunction!(run::run, module)?)
}
