//! The two pictures of a report.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::escaped;
use super::layout::Layout;
use crate::egraph::Id;
use crate::trace::{Size, Trace, TracedNode};

const CHARACTER: usize = 7;
const LINE: usize = 22;
const GAP: usize = 16;
const ROW_GAP: usize = 26;

/// The e-graph, with a stack of boxes for each class. A constant or an input that stands alone is
/// written in its users, which saves most of the long edges.
pub(super) fn egraph(trace: &Trace) -> String {
    let mut classes = trace.classes();
    let leaf = |(&class, members): (&Id, &Vec<usize>)| match members[..] {
        [only] if trace.nodes[only].operands.is_empty() => Some((class, &*trace.nodes[only].label)),
        _ => None,
    };
    let leaves: BTreeMap<Id, &str> = classes.iter().filter_map(leaf).collect();
    classes.retain(|class, _| {
        let is_linked = |(from, to): &(Id, Id)| from == class || to == class;
        !leaves.contains_key(class)
            || trace.roots.contains(class)
            || trace.refinements.iter().any(is_linked)
    });
    let label = |node: &TracedNode| {
        let name = |class| leaves.get(class).copied().unwrap_or("·");
        match node.operands.iter().map(name).collect::<Vec<_>>().join(", ") {
            none if none.is_empty() => node.label.clone(),
            operands => format!("{} ({operands})", node.label),
        }
    };
    let labels: Vec<String> = trace.nodes.iter().map(label).collect();
    let numbers: BTreeMap<Id, usize> = classes.keys().copied().zip(0..).collect();
    let uses = trace.nodes.iter().flat_map(|node| {
        let style = if node.is_extracted { "used" } else { "unused" };
        node.operands
            .iter()
            .filter(|it| !leaves.contains_key(it))
            .map(move |&operand| (node.class, operand, style))
    });
    let all = uses.chain(trace.refinements.iter().map(|&(from, to)| (from, to, "refines")));
    let (edges, styles): (Vec<_>, Vec<_>) =
        all.map(|(from, to, style)| ((numbers[&from], numbers[&to]), style)).unzip();
    let stacks: Vec<Vec<usize>> = classes.into_values().collect();
    let width = |stack: &Vec<usize>| {
        let longest = stack.iter().map(|&node| labels[node].chars().count()).max();
        (longest.unwrap_or(0) * CHARACTER + GAP) as f64
    };
    let layout = Layout::new(&stacks.iter().map(width).collect::<Vec<_>>(), &edges);
    Drawing::new(layout, stacks).svg(trace, &labels, &styles)
}

struct Drawing {
    layout: Layout,
    /// The nodes in each box.
    stacks: Vec<Vec<usize>>,
    /// Where each row starts, and where the last ends.
    tops: Vec<usize>,
}

impl Drawing {
    fn new(layout: Layout, stacks: Vec<Vec<usize>>) -> Drawing {
        let mut tops = vec![2];
        for row in 0..layout.places.iter().map(|place| place.row + 1).max().unwrap_or(0) {
            let boxes = layout.places.iter().zip(&stacks).filter(|(place, _)| place.row == row);
            let lines = boxes.map(|(_, stack)| stack.len()).max().unwrap_or(0);
            tops.push(tops[row] + lines * LINE + ROW_GAP);
        }
        Drawing { layout, stacks, tops }
    }

    fn svg(&self, trace: &Trace, labels: &[String], styles: &[&str]) -> String {
        let places = &self.layout.places;
        let width = places.iter().map(|it| it.centre + it.width / 2.0 + 2.0).fold(0.0, f64::max);
        let height = self.tops[self.tops.len() - 1];
        let mut svg = format!(
            "<svg width=\"{width:.0}\" height=\"{height}\" role=\"img\" aria-label=\"The e-graph\">"
        );
        for (route, style) in self.layout.routes.iter().zip(styles) {
            _ = write!(svg, "<path class=\"{style}\" d=\"{}\"/>", self.path(route));
        }
        for (place, stack) in places.iter().zip(&self.stacks) {
            let (x, width) = (place.centre - place.width / 2.0, place.width);
            for (&node, y) in stack.iter().zip((self.tops[place.row]..).step_by(LINE)) {
                let style = if trace.nodes[node].is_extracted { "extracted" } else { "node" };
                _ = write!(
                    svg,
                    "<rect class=\"{style}\" x=\"{x:.0}\" y=\"{y}\" width=\"{width}\" height=\"{LINE}\"/>"
                );
                _ = write!(
                    svg,
                    "<text x=\"{:.0}\" y=\"{}\">{}</text>",
                    x + 8.0,
                    y + 15,
                    escaped(&labels[node])
                );
            }
        }
        svg + "</svg>"
    }

    /// Straight within each row, and curved between rows.
    fn path(&self, route: &[usize]) -> String {
        let start = self.layout.places[route[0]];
        let mut path = format!("M{:.0} {}", start.centre, self.tops[start.row]);
        for pair in route.windows(2) {
            let [from, to] = [0, 1].map(|end| self.layout.places[pair[end]]);
            let (bottom, top) = (self.tops[from.row + 1] - ROW_GAP, self.tops[to.row]);
            let (x1, y1, x2, y2) = (from.centre, bottom + GAP, to.centre, top.saturating_sub(GAP));
            _ = write!(path, "V{bottom}C{x1:.0} {y1} {x2:.0} {y2} {x2:.0} {top}");
        }
        path
    }
}

/// A pair of bars for each step.
pub(super) fn growth(sizes: &[Size]) -> String {
    const HEIGHT: usize = 160;
    const BAR: usize = 52;
    let most = sizes.iter().map(|size| size.nodes).max().unwrap_or(0).max(1);
    let width = sizes.len() * (2 * BAR + GAP);
    let mut svg = format!(
        "<svg width=\"{width}\" height=\"{}\" role=\"img\" aria-label=\"Growth\">",
        HEIGHT + 2 * LINE
    );
    for (step, size) in sizes.iter().enumerate() {
        let left = step * (2 * BAR + GAP);
        for (x, count, style) in
            [(left, size.nodes, "extracted"), (left + BAR, size.classes, "node")]
        {
            let height = count * HEIGHT / most;
            let top = LINE + HEIGHT - height;
            _ = write!(
                svg,
                "<rect class=\"{style}\" x=\"{x}\" y=\"{top}\" width=\"{BAR}\" height=\"{height}\"/><text x=\"{x}\" y=\"{}\">{count}</text>",
                top - 4
            );
        }
        let name = if step == 0 { "loaded".to_owned() } else { format!("step {step}") };
        _ = write!(svg, "<text x=\"{left}\" y=\"{}\">{name}</text>", HEIGHT + 2 * LINE - 6);
    }
    svg + "</svg>"
}
