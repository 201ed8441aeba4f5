//! The choices of an extractor from outside, in the library or in JSON.

use std::collections::BTreeMap;

use egg::Id;
use serde::de::Error;

use super::Failure;
use crate::graph::Graph;

/// How one class is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Way {
    Node(Id),
    /// As the class that refines it is.
    Refinement(Id),
}

/// For some classes of an e-graph, the node or the refinement that computes each.
///
/// Any choices that form no cycle give correct code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choices {
    /// Each with its class, or a node of that.
    ways: Vec<(Id, Way)>,
    function: Option<String>,
}

#[derive(serde::Deserialize)]
struct File {
    function: Option<String>,
    choices: BTreeMap<u32, String>,
}

impl Choices {
    /// Leaves every class open.
    pub fn new() -> Choices {
        Choices::default()
    }

    /// Has a node compute its class.
    pub fn take(&mut self, node: Id) {
        self.ways.push((node, Way::Node(node)));
    }

    /// Has a class computed as one of its [refinements](Graph::refinements) is.
    pub fn follow(&mut self, class: Id, refinement: Id) {
        self.ways.push((class, Way::Refinement(refinement)));
    }

    /// Reads `{"choices": {CLASS: NODE, ..}}`, with the names that
    /// [`Trace::to_json`](crate::trace::Trace::to_json) gave them. A key `"function"` may say which
    /// function they are for.
    #[doc(hidden)]
    pub fn from_json(text: &str) -> Result<Choices, serde_json::Error> {
        let File { function, choices } = serde_json::from_str(text)?;
        let id = |name: &str| name.parse::<u32>().ok().map(|it| Id::from(it as usize));
        let read = |(class, node): (u32, String)| {
            let way = match node.split_once('-') {
                Some((from, to)) if from == class.to_string() => id(to).map(Way::Refinement),
                _ => id(&node).map(Way::Node),
            };
            let refusal = || Error::custom(format!("class {class} has no node `{node}`"));
            Ok((Id::from(class as usize), way.ok_or_else(refusal)?))
        };
        Ok(Choices { ways: choices.into_iter().map(read).collect::<Result<_, _>>()?, function })
    }

    /// The function that the JSON named.
    #[doc(hidden)]
    pub fn named_function(&self) -> Option<&str> {
        self.function.as_deref()
    }

    pub(super) fn by_class(&self, graph: &Graph) -> Result<Vec<Option<Way>>, Failure> {
        let mut ways = vec![None; graph.node_count()];
        for &(class, way) in &self.ways {
            let (Way::Node(other) | Way::Refinement(other)) = way;
            if usize::from(class.max(other)) >= ways.len() {
                return Err(Failure::Impossible(class));
            }
            ways[usize::from(graph.find(class))] = Some(match way {
                Way::Node(_) => way,
                Way::Refinement(target) => Way::Refinement(graph.find(target)),
            });
        }
        Ok(ways)
    }
}
