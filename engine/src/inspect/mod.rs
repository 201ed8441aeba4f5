//! Shows what happened in an e-graph.
//!
//! It takes the [`Trace`](crate::trace::Trace)s that [`Settings::trace`](crate::egraph::Settings::trace)
//! asks for, and gives explanations, DOT, JSON and HTML.

mod dot;
mod explanation;
mod json;
mod layout;
mod report;
mod svg;

pub use explanation::Verdict;
pub use report::Report;

/// Text as it may stand in HTML, SVG or an HTML label of DOT.
fn escaped(text: &str) -> impl std::fmt::Display {
    html_escape::encode_quoted_attribute(text)
}
