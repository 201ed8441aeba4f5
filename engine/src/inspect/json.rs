//! An e-graph in the JSON of `egraph-serialize`.

use serde_json::{Map, Value, json};

use crate::egraph::Id;
use crate::trace::Trace;

/// JSON has no infinity, so a node that cannot be emitted costs this much.
const UNUSABLE: f64 = 1e9;

impl Trace {
    /// The e-graph as extraction-gym and the egraph visualizer read it. A refinement edge is a
    /// free node `refines` in its source class.
    pub fn to_json(&self) -> String {
        let names = |classes: &[Id]| classes.iter().map(Id::to_string).collect::<Vec<_>>();
        let entry = |op: &str, children: &[Id], class: Id, cost: f64| {
            let (children, class) = (names(children), class.to_string());
            json!({"op": op, "children": children, "eclass": class, "cost": cost})
        };
        let nodes = self.nodes.iter().enumerate().map(|(index, node)| {
            let cost = node.cost.map_or(UNUSABLE, f64::from);
            (index.to_string(), entry(&node.label, &node.operands, node.class, cost))
        });
        let edges = self
            .refinements
            .iter()
            .map(|&(from, to)| (format!("{from}-{to}"), entry("refines", &[to], from, 0.0)));
        let nodes: Map<String, Value> = nodes.chain(edges).collect();
        format!(
            "{:#}\n",
            json!({"function": self.function, "nodes": nodes, "root_eclasses": names(&self.roots)})
        )
    }
}
