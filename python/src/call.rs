//! How every call from Python runs: without the GIL, on the caller's thread, and with a panic caught.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Kind};

thread_local! {
    /// A pool whose one worker is this thread. The threads of rayon's global pool would be missing
    /// after a `fork`, and the child's first parallel loop would wait for them for ever.
    static POOL: Option<ThreadPool> =
        ThreadPoolBuilder::new().num_threads(1).use_current_thread().build().ok();
}

pub(crate) fn detached<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> Result<T, Error> + Send,
) -> PyResult<T> {
    let outcome = py.detach(|| {
        POOL.with(|_| ());
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| Err(panicked(&*payload)))
    });
    outcome.map_err(|error| error.into_exception(py))
}

fn panicked(payload: &(dyn Any + Send)) -> Error {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let text = text.or_else(|| payload.downcast_ref::<&str>().copied());
    Error::new(Kind::Internal, format!("eggfold panicked: {}", text.unwrap_or("no message")))
}
