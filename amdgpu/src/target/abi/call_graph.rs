//! Who calls whom in a module. It takes the module, and decides which calls are real ones and not
//! inlined, which implicit inputs each function needs, and which LDS variables need one address in
//! all kernels.

use eggfold_engine::ir::{
    Attributes, Body, Call, Callee, Constant, Global, GlobalId, Kind, Linkage, Module, Value,
};

use super::convention::{ImplicitSet, LDS_KERNEL_ID};
use super::lds;

/// A longer chain of aliases is not followed.
const MOST_ALIASES: usize = 64;

#[derive(Clone, Default)]
struct Node {
    /// The defined functions that it calls directly.
    callees: Vec<usize>,
    /// The LDS variables that it names itself.
    variables: Vec<GlobalId>,
    is_addressed: bool,
    asks_to_stay: bool,
    /// Calls to it are real ones.
    stays: bool,
    is_recursive: bool,
    /// A call from another module may lead to it.
    is_shared: bool,
    // These hold of it or of something that it calls.
    inputs: ImplicitSet,
    uses_lds: bool,
    makes_calls: bool,
}

pub(crate) struct CallGraph {
    /// By global.
    nodes: Vec<Node>,
    /// The LDS variables that real calls may reach, with their addresses.
    pinned: Vec<(GlobalId, u64)>,
}

impl CallGraph {
    pub(crate) fn new(module: &Module) -> CallGraph {
        let nodes = vec![Node::default(); module.globals.len()];
        let mut graph = CallGraph { nodes, pinned: Vec::new() };
        for global in module.globals.iter().filter(|it| !is_for_llvm(it)) {
            let initializer = global.variable().and_then(|it| it.initializer.as_ref());
            for constant in initializer.into_iter().chain(global.aliasee().map(|it| &it.value)) {
                each_global(constant, |id| graph.nodes[id.index()].is_addressed = true);
            }
        }
        for (id, function, body) in module.definitions() {
            graph.nodes[id.index()].asks_to_stay |= function.attributes.has("noinline");
            graph.scan(module, id, &function.attributes, body);
        }
        graph.settle();
        graph.pin(module);
        let exported =
            module.definitions().filter(|it| !it.1.is_kernel() && !module[it.0].linkage.is_local());
        let reached = graph.reached(exported.map(|it| it.0));
        graph
            .nodes
            .iter_mut()
            .zip(reached)
            .for_each(|(node, is_shared)| node.is_shared = is_shared);
        graph
    }

    fn scan(&mut self, module: &Module, id: GlobalId, attributes: &Attributes, body: &Body) {
        let (own, placed) = (id.index(), body.blocks.iter().flat_map(|block| &block.instructions));
        for value in placed.map(|&it| &body[it]).filter(|it| !it.is_debug_record()) {
            for constant in value.operands.iter().filter_map(|&it| body[it].constant()) {
                each_global(constant, |global| {
                    self.nodes[global.index()].is_addressed = true;
                    if module[global].address_space == lds::ADDRESS_SPACE {
                        self.nodes[own].variables.push(global);
                    }
                });
            }
            match &value.kind {
                &Kind::Op(op) if value.operands.is_empty() => {
                    self.nodes[own].inputs.add_if(|input| input.op == Some(op))
                }
                Kind::Call(call) if is_function_call(module, value) => {
                    let callee = target(module, call).filter(|&it| is_defined(module, it));
                    if let Some(callee) = callee {
                        self.nodes[own].callees.push(callee.index());
                        self.nodes[callee.index()].asks_to_stay |=
                            value.call_attributes().has("noinline");
                    }
                    self.nodes[own].makes_calls |= callee.is_none();
                    self.nodes[own].inputs.0 |= unknown_inputs(module, attributes, value).0;
                }
                _ if module.callee_name(value) == Some(LDS_KERNEL_ID) => {
                    self.nodes[own].inputs.add_if(|input| input.op.is_none())
                }
                _ => {}
            }
        }
    }

    /// Passes what is known of each function on to its callers.
    fn settle(&mut self) {
        let callees: Vec<&[usize]> = self.nodes.iter().map(|it| &it.callees[..]).collect();
        for members in components(&callees) {
            let own = || members.iter().map(|&it| &self.nodes[it]);
            let called = || own().flat_map(|it| &it.callees).map(|&it| &self.nodes[it]);
            let is_recursive =
                members.len() > 1 || own().any(|it| it.callees.contains(&members[0]));
            let inputs = own().chain(called()).fold(0, |all, it| all | it.inputs.0);
            let uses_lds = own().chain(called()).any(|it| it.uses_lds || !it.variables.is_empty());
            let makes_calls = is_recursive
                || own().any(|it| it.makes_calls)
                || called().any(|it| it.stays || it.makes_calls);
            for member in members {
                let node = &mut self.nodes[member];
                (node.inputs.0, node.uses_lds, node.makes_calls) = (inputs, uses_lds, makes_calls);
                node.is_recursive = is_recursive;
                // Once it is inlined, its variables take room only in the kernels that use them.
                node.stays = is_recursive || node.asks_to_stay && !uses_lds;
            }
        }
    }

    fn pin(&mut self, module: &Module) {
        let is_entered = |&id: &GlobalId| {
            let node = &self.nodes[id.index()];
            let is_kernel = module[id].function().is_some_and(|it| it.is_kernel());
            node.uses_lds && self.is_entered(id) && !is_kernel
        };
        let reached = self.reached(module.global_ids().filter(is_entered));
        let nodes = self.nodes.iter().zip(reached).filter(|it| it.1);
        let mut variables: Vec<_> = nodes.flat_map(|it| &it.0.variables).copied().collect();
        variables.sort_unstable();
        variables.dedup();
        self.pinned = lds::pin(module, &variables);
    }

    /// By global: whether it is one of these functions, or they call it directly or through others.
    pub(crate) fn reached(&self, from: impl Iterator<Item = GlobalId>) -> Vec<bool> {
        let mut is_reached = vec![false; self.nodes.len()];
        let mut pending: Vec<usize> = from.map(|id| id.index()).collect();
        while let Some(next) = pending.pop() {
            if !std::mem::replace(&mut is_reached[next], true) {
                pending.extend(&self.nodes[next].callees);
            }
        }
        is_reached
    }

    /// Whether calls to a defined function are real ones.
    pub(crate) fn stays(&self, id: GlobalId) -> bool {
        self.nodes[id.index()].stays
    }

    /// Whether a real call within the module may enter a function.
    pub(crate) fn is_entered(&self, id: GlobalId) -> bool {
        self.stays(id) || self.is_addressed(id)
    }

    /// Whether a call from another module may lead to a function.
    pub(crate) fn is_shared(&self, id: GlobalId) -> bool {
        self.nodes[id.index()].is_shared
    }

    pub(crate) fn is_recursive(&self, id: GlobalId) -> bool {
        self.nodes[id.index()].is_recursive
    }

    /// Whether a global occurs in an initializer, an alias or an operand.
    pub(crate) fn is_addressed(&self, id: GlobalId) -> bool {
        self.nodes[id.index()].is_addressed
    }

    /// The implicit inputs to pass at a call that stands in a function with these attributes.
    pub(crate) fn inputs(&self, module: &Module, caller: &Attributes, site: &Value) -> ImplicitSet {
        let Kind::Call(call) = &site.kind else { return ImplicitSet::default() };
        let known = target(module, call).map_or(0, |it| self.nodes[it.index()].inputs.0);
        ImplicitSet(known | unknown_inputs(module, caller, site).0)
    }

    /// The LDS variables whose addresses a function must agree on with others.
    pub(crate) fn pinned(&self, module: &Module, id: GlobalId) -> &[(GlobalId, u64)] {
        let is_kernel = module[id].function().is_some_and(|it| it.is_kernel());
        if is_kernel && !self.nodes[id.index()].makes_calls { &[] } else { &self.pinned }
    }
}

/// Whether it calls a function, and not an intrinsic or inline assembly.
pub(crate) fn is_function_call(module: &Module, value: &Value) -> bool {
    matches!(&value.kind, Kind::Call(call) if !matches!(call.callee, Callee::Asm(_)))
        && !module.callee_name(value).is_some_and(|name| name.starts_with("llvm."))
}

/// Whether it only tells LLVM something, as `llvm.used` does. The tables that LLVM's own passes
/// make for the code to read are named `llvm.amdgcn.*`.
pub(crate) fn is_for_llvm(global: &Global) -> bool {
    global.name.starts_with("llvm.") && !global.name.starts_with("llvm.amdgcn.")
        || global.section() == Some(b"llvm.metadata")
}

/// What a direct call names, past any aliases.
pub(crate) fn target(module: &Module, call: &Call) -> Option<GlobalId> {
    let aliased = |&id: &GlobalId| match module[id].aliasee()?.value {
        Constant::Global(target) => Some(target),
        _ => None,
    };
    std::iter::successors(call.target(), aliased).take(MOST_ALIASES).last()
}

pub(crate) fn is_defined(module: &Module, id: GlobalId) -> bool {
    module[id].function().is_some_and(|function| function.body.is_some())
}

/// What a callee whose code is not known may read: all that no attribute waives.
fn unknown_inputs(module: &Module, caller: &Attributes, site: &Value) -> ImplicitSet {
    let Kind::Call(call) = &site.kind else { return ImplicitSet::default() };
    let (callee, mut inputs) = (target(module, call), ImplicitSet::default());
    let is_final = |id| {
        is_defined(module, id) && !matches!(module[id].linkage, Linkage::Weak | Linkage::LinkOnce)
    };
    if !callee.is_some_and(is_final) {
        let declared = callee.and_then(|id| module[id].function()).map(|it| &it.attributes);
        let lists = [caller, site.call_attributes(), declared.unwrap_or(Attributes::NONE)];
        inputs.add_if(|input| lists.iter().all(|list| list.string(input.waiver).is_none()));
    }
    inputs
}

fn each_global(constant: &Constant, mut visit: impl FnMut(GlobalId)) {
    let (mut next, mut pending) = (Some(constant), Vec::new());
    while let Some(constant) = next {
        match constant {
            Constant::Global(id) => visit(*id),
            Constant::Elements(elements) => pending.extend(elements.iter().map(|it| &it.value)),
            Constant::Expression(it) => pending.extend(it.operands.iter().map(|it| &it.value)),
            _ => {}
        }
        next = pending.pop();
    }
}

/// The strongly connected components of a graph, each after all that it has edges to.
pub(crate) fn components(successors: &[&[usize]]) -> Vec<Vec<usize>> {
    const UNSEEN: usize = usize::MAX;
    const DONE: usize = UNSEEN - 1;
    // By node: the lowest place in `open` that it is known to reach.
    let mut lowest = vec![UNSEEN; successors.len()];
    let (mut found, mut open, mut path) = (Vec::new(), Vec::new(), Vec::new());
    for root in 0..successors.len() {
        let mut entered = Some(root).filter(|&it| lowest[it] == UNSEEN);
        loop {
            if let Some(node) = entered.take() {
                lowest[node] = open.len();
                path.push((node, open.len(), 0));
                open.push(node);
            }
            let Some((node, place, edge)) = path.last_mut() else { break };
            match successors[*node].get(*edge) {
                Some(&next) if lowest[next] == UNSEEN => entered = Some(next),
                Some(&next) => {
                    (lowest[*node], *edge) = (lowest[*node].min(lowest[next]), *edge + 1)
                }
                None => {
                    if lowest[*node] == *place {
                        let members = open.split_off(*place);
                        members.iter().for_each(|&it| lowest[it] = DONE);
                        found.push(members);
                    }
                    path.pop();
                }
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn cycles_are_one_component_after_what_they_reach() {
        let edges: [&[usize]; 6] = [&[1], &[2, 4], &[3], &[1, 5], &[4], &[]];
        assert_eq!(super::components(&edges), [vec![5], vec![4], vec![1, 2, 3], vec![0]]);
    }
}
