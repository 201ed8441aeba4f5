//! One self-contained HTML page about a run.

use std::fmt::Write;

use super::{escaped, svg};
use crate::egraph::Stats;
use crate::trace::Size;

/// A larger e-graph is not drawn.
const MOST_NODES_DRAWN: usize = 120;

const STYLE: &str = "\
body{font:15px/1.4 system-ui,sans-serif;margin:2em auto;max-width:80em;padding:0 1em;color:#1c1c1c}\
.sides{display:grid;grid-template-columns:1fr 1fr;gap:1em}.sides>*{min-width:0}\
pre,figure{background:#f6f6f4;padding:1em;margin:0;overflow:auto}pre{max-height:30em;font-size:12px;tab-size:4}\
td,th{padding:.1em .8em;text-align:left}td+td{text-align:right;font-variant-numeric:tabular-nums}\
svg text{font:11px monospace}.node{fill:#fff;stroke:#777}.extracted{fill:#ffd75e;stroke:#777}\
path{fill:none}.used{stroke:#333}.unused{stroke:#bbb}.refines{stroke:#1560d0;stroke-dasharray:5 3}";

/// A page with the code before and after, growth, time, firings and one small e-graph.
///
/// ```
/// # extern crate eggfold_engine as eggfold;
/// use eggfold::egraph::{Optimizer, Settings};
/// use eggfold::{inspect::Report, rule::RuleFilter, text};
///
/// let source = "define i8 @f(i8 %x) {\n %y = add i8 %x, 0\n ret i8 %y\n}";
/// let mut module = text::parse(source)?;
/// let optimizer = Optimizer::new(&RuleFilter::new())?.settings(Settings::default().trace(true));
/// let stats = optimizer.optimize(&mut module);
/// assert_eq!(stats.traces[0].derivations[0].steps[0].to, "%x");
/// assert!(stats.traces[0].to_dot().starts_with("digraph"));
/// assert!(Report::new("f", source, &text::print(&module), &stats).to_html().contains("<svg"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Report<'a> {
    title: &'a str,
    code: [&'a str; 2],
    stats: &'a Stats,
    resources: &'a str,
}

impl<'a> Report<'a> {
    /// A report on a run whose settings asked for traces.
    pub fn new(title: &'a str, before: &'a str, after: &'a str, stats: &'a Stats) -> Report<'a> {
        Report { title, code: [before, after], stats, resources: "" }
    }

    /// For the command line: adds a back end's figures for each function, as text.
    #[doc(hidden)]
    pub fn resources(self, resources: &'a str) -> Report<'a> {
        Report { resources, ..self }
    }

    /// The page.
    pub fn to_html(&self) -> String {
        let (title, [before, after]) = (escaped(self.title), self.code.map(escaped));
        let mut page = format!(
            "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\"><title>{title}</title><style>{STYLE}</style>\n<h1>{title}</h1>\n\
             <div class=\"sides\"><div><h2>Before</h2><pre>{before}</pre></div><div><h2>After</h2><pre>{after}</pre></div></div>\n"
        );
        if !self.resources.is_empty() {
            _ = writeln!(page, "<h2>Resources</h2><pre>{}</pre>", escaped(self.resources));
        }
        _ = writeln!(
            page,
            "<h2>Growth</h2><p>Nodes (filled) and classes, over all e-graphs. The eager strategy applies most rules while loading. In a compilation, the last step is selection.</p><figure>{}</figure>",
            svg::growth(&self.growth())
        );
        page += "<div class=\"sides\"><div><h2>Rule firings</h2><table>";
        let mut firings: Vec<_> = self.stats.firings.iter().collect();
        firings.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        firings
            .iter()
            .for_each(|(rule, count)| _ = writeln!(page, "<tr><td>{}<td>{count}", escaped(rule)));
        page += "</table></div><div><h2>Time, over all threads</h2><table>";
        for (stage, time) in self.stats.times.stages() {
            _ = writeln!(page, "<tr><td>{}<td>{:.2} ms", escaped(stage), time.as_secs_f64() * 1e3);
        }
        page += "</table></div></div>\n";
        let small = self.stats.traces.iter().filter(|trace| trace.nodes.len() <= MOST_NODES_DRAWN);
        _ = match small.min_by_key(|trace| std::cmp::Reverse(trace.derivations.len())) {
            Some(trace) => writeln!(
                page,
                "<h2>The e-graph of @{}</h2><p>Each stack is a class, and each · an operand further down. Extracted nodes are filled, and refinements are dashed.</p><figure>{}</figure>",
                escaped(&trace.function),
                svg::egraph(trace)
            ),
            None => writeln!(
                page,
                "<h2>E-graph</h2><p>None has as few as {MOST_NODES_DRAWN} nodes, so none is drawn. <code>eggfold graph</code> writes any of them as DOT.</p>"
            ),
        };
        page + "</html>\n"
    }

    /// An e-graph that stopped early keeps its last size.
    fn growth(&self) -> Vec<Size> {
        let traces = &self.stats.traces;
        let at = |step: usize| {
            let sizes =
                || traces.iter().filter_map(|trace| trace.growth.get(step).or(trace.growth.last()));
            Size {
                nodes: sizes().map(|size| size.nodes).sum(),
                classes: sizes().map(|size| size.classes).sum(),
            }
        };
        (0..traces.iter().map(|trace| trace.growth.len()).max().unwrap_or(0)).map(at).collect()
    }
}
