//! The two pictures of a report.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::{Size, Trace, escaped};
use crate::egraph::Id;

const CHARACTER: usize = 7;
const LINE: usize = 22;
const GAP: usize = 16;
const ROW_GAP: usize = 44;

#[derive(Clone, Copy)]
struct Frame {
    x: usize,
    y: usize,
    width: usize,
    height: usize,
}

/// Each class's row: users above their operands, and a class above what refines it.
fn rows(trace: &Trace) -> Vec<Vec<Id>> {
    let mut below: BTreeMap<Id, Vec<Id>> =
        trace.classes().into_keys().map(|class| (class, Vec::new())).collect();
    let uses = trace
        .nodes
        .iter()
        .flat_map(|node| node.operands.iter().map(|&operand| (node.class, operand)));
    uses.chain(trace.refinements.iter().copied())
        .for_each(|(from, to)| below.entry(from).or_default().push(to));
    let mut rows: Vec<Vec<Id>> = Vec::new();
    while let Some(&first) = below.keys().next() {
        let is_ready = |(class, needs): &(&Id, &Vec<Id>)| {
            needs.iter().all(|need| need == *class || !below.contains_key(need))
        };
        let mut row: Vec<Id> = below.iter().filter(is_ready).map(|(&class, _)| class).collect();
        // A cycle is broken at its oldest class.
        row.extend(row.is_empty().then_some(first));
        row.iter().for_each(|class| _ = below.remove(class));
        rows.insert(0, row);
    }
    rows
}

/// The e-graph, with a box for each class.
pub(super) fn egraph(trace: &Trace) -> String {
    let classes = trace.classes();
    let (mut frames, mut y, mut widest) = (BTreeMap::new(), 2, 0);
    for row in rows(trace) {
        let (mut x, mut tallest) = (2, 0);
        for class in row {
            let longest = classes[&class]
                .iter()
                .map(|&index| trace.nodes[index].label.chars().count())
                .max()
                .unwrap_or(0);
            let frame = Frame {
                x,
                y,
                width: longest * CHARACTER + GAP,
                height: classes[&class].len() * LINE,
            };
            (x, tallest) = (x + frame.width + GAP, tallest.max(frame.height));
            frames.insert(class, frame);
        }
        (y, widest) = (y + tallest + ROW_GAP, widest.max(x));
    }
    let mut svg =
        format!("<svg width=\"{widest}\" height=\"{y}\" role=\"img\" aria-label=\"The e-graph\">");
    let mut edge = |from: Id, to: Id, class: &str| {
        let (from, to) = (frames[&from], frames[&to]);
        let (x1, y1, x2, y2) =
            (from.x + from.width / 2, from.y + from.height, to.x + to.width / 2, to.y);
        _ = write!(
            svg,
            "<path class=\"{class}\" d=\"M{x1} {y1}C{x1} {} {x2} {} {x2} {y2}\"/>",
            y1 + GAP,
            y2.saturating_sub(GAP)
        );
    };
    for node in &trace.nodes {
        node.operands.iter().for_each(|&operand| {
            edge(node.class, operand, if node.is_extracted { "used" } else { "unused" })
        });
    }
    trace.refinements.iter().for_each(|&(from, to)| edge(from, to, "refines"));
    for (class, members) in &classes {
        let Frame { x, y, width, .. } = frames[class];
        for (line, &index) in members.iter().enumerate() {
            let (node, top) = (&trace.nodes[index], y + line * LINE);
            let style = if node.is_extracted { "extracted" } else { "node" };
            _ = write!(
                svg,
                "<rect class=\"{style}\" x=\"{x}\" y=\"{top}\" width=\"{width}\" height=\"{LINE}\"/>"
            );
            _ = write!(
                svg,
                "<text x=\"{}\" y=\"{}\">{}</text>",
                x + GAP / 2,
                top + 15,
                escaped(&node.label)
            );
        }
    }
    svg + "</svg>"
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
