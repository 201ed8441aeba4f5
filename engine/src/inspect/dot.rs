//! An e-graph in Graphviz's language.

use std::fmt::Write;

use super::escaped;
use crate::trace::Trace;

impl Trace {
    /// The e-graph as DOT. Classes are dotted boxes, extracted nodes are filled, and refinement
    /// edges are dashed.
    pub fn to_dot(&self) -> String {
        let mut dot =
            String::from("digraph egraph {\n  compound=true\n  node [shape=box, style=rounded]\n");
        _ = writeln!(dot, "  label=<@{}>", escaped(&self.function));
        for (class, members) in self.classes() {
            _ = writeln!(dot, "  subgraph cluster_{class} {{\n    style=dotted\n    label=\"\"");
            for index in members {
                let node = &self.nodes[index];
                let fill = if node.is_extracted {
                    ", style=\"rounded,filled\", fillcolor=gold"
                } else {
                    ""
                };
                _ = writeln!(dot, "    n{index} [label=<{}>{fill}]", escaped(&node.label));
            }
            dot += "  }\n";
        }
        for (index, node) in self.nodes.iter().enumerate() {
            for &operand in &node.operands {
                let head = if operand == node.class {
                    String::new()
                } else {
                    format!(" [lhead=cluster_{operand}]")
                };
                _ = writeln!(dot, "  n{index} -> n{operand}{head}");
            }
        }
        for (from, to) in &self.refinements {
            _ = writeln!(
                dot,
                "  n{from} -> n{to} [ltail=cluster_{from}, lhead=cluster_{to}, style=dashed, color=blue, label=refines]"
            );
        }
        dot + "}\n"
    }
}
