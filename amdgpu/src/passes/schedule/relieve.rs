//! Reorders a block so that it needs fewer registers, before it is scheduled for time.
//!
//! It takes the block's graph and gives a new order of its instructions. Front ends often write all the
//! loads of a tile and then each sum in turn, which keeps the whole tile in registers. So this tries a
//! few orders in which a value is made only when it is wanted, and keeps the one with the lowest peak.
//! It does so for each stretch between nodes that nothing may cross. Stores and barriers keep their
//! order, but arithmetic may sink below them.

use std::cmp::Reverse;
use std::ops::Range;

use super::graph::{Graph, Node};

/// The new order, if any stretch that needs more than `enough` VGPRs can do with fewer.
pub(super) fn order(graph: &Graph, enough: u32) -> Option<Vec<u32>> {
    let mut readers: Vec<u32> = graph.dying.iter().map(|it| it.readers).collect();
    let (mut order, mut has_changed, mut start) = (Vec::with_capacity(graph.nodes.len()), false, 0);
    let is_open = |node: &Node| node.is_movable || node.only_orders_memory;
    for stretch in graph.nodes.chunk_by(|a, b| is_open(a) && is_open(b)) {
        let nodes = start..start + stretch.len();
        start = nodes.end;
        let mut best: Vec<usize> = nodes.clone().collect();
        if graph.pressure[nodes.clone()].iter().any(|&it| it > enough) {
            let mut lowest = peak(graph, &best, &mut readers);
            for targets in targets(graph, &nodes, &mut readers) {
                let other = on_demand(graph, &nodes, targets);
                let peak = peak(graph, &other, &mut readers);
                if peak < lowest {
                    (best, lowest, has_changed) = (other, peak, true);
                }
            }
        }
        best.iter().for_each(|&node| _ = growth(graph, node, &mut readers));
        order.extend(best.into_iter().flat_map(|node| graph.nodes[node].insts.clone()));
    }
    has_changed.then_some(order)
}

/// Issues a node, and gives how many more VGPRs are then in use.
fn growth(graph: &Graph, node: usize, readers: &mut [u32]) -> i32 {
    let node = &graph.nodes[node];
    let freed = node.dying.iter().filter(|&&entry| {
        readers[entry as usize] -= 1;
        readers[entry as usize] == 0 && graph.dying[entry as usize].last.is_some()
    });
    node.vgprs as i32 - freed.count() as i32
}

fn take_back(graph: &Graph, nodes: impl Iterator<Item = usize>, readers: &mut [u32]) {
    nodes.flat_map(|node| &graph.nodes[node].dying).for_each(|&entry| readers[entry as usize] += 1);
}

/// The most VGPRs that an order adds to those that are in use at its start.
fn peak(graph: &Graph, order: &[usize], readers: &mut [u32]) -> i32 {
    let (mut used, mut peak) = (0, 0);
    for &node in order {
        used += growth(graph, node, readers);
        peak = peak.max(used);
    }
    take_back(graph, order.iter().copied(), readers);
    peak
}

/// Three lists of the nodes that are issued for their own sake. The others wait until those need them.
fn targets(graph: &Graph, nodes: &Range<usize>, readers: &mut [u32]) -> [Vec<usize>; 3] {
    let (mut levels, mut is_read) = (vec![0; nodes.len()], vec![false; nodes.len()]);
    let (mut harmless, mut floor, mut highest) = (Vec::new(), 0, 0);
    for index in nodes.clone() {
        let node = &graph.nodes[index];
        let is_harmless = growth(graph, index, readers) <= 0
            && node.sgprs == 0
            && node.vgprs > 0
            && node.length > 0;
        for read in node.reads.iter().filter_map(|&it| (it as usize).checked_sub(nodes.start)) {
            is_read[read] = true;
            levels[index - nodes.start] = levels[index - nodes.start].max(levels[read]);
        }
        if !node.is_movable {
            // What follows a store or a barrier stays there, unless something above wants it.
            floor = highest + 1;
            highest = floor;
        }
        let level = &mut levels[index - nodes.start];
        *level = floor.max(*level + u32::from(is_harmless));
        highest = highest.max(*level);
        if is_harmless || !node.is_movable {
            harmless.push(index);
        }
    }
    take_back(graph, nodes.clone(), readers);
    // Chains that advance side by side share their loads, as the sums of a matrix product do.
    let mut abreast = harmless.clone();
    abreast.sort_by_key(|&index| levels[index - nodes.start]);
    [
        harmless,
        abreast,
        nodes
            .clone()
            .filter(|&index| !is_read[index - nodes.start] || !graph.nodes[index].is_movable)
            .collect(),
    ]
}

/// Each target after whatever it needs, and then the other nodes.
fn on_demand(graph: &Graph, nodes: &Range<usize>, targets: Vec<usize>) -> Vec<usize> {
    let (mut order, mut is_issued) = (Vec::with_capacity(nodes.len()), vec![false; nodes.len()]);
    let mut depths = vec![0u32; nodes.len()];
    for (place, node) in graph.nodes[nodes.clone()].iter().enumerate() {
        let reads = node.reads.iter().filter_map(|&it| (it as usize).checked_sub(nodes.start));
        depths[place] = reads.map(|read| depths[read]).max().unwrap_or(0) + node.length;
    }
    // All nodes before `settled` are issued, apart from those that may sink.
    let (mut stack, mut settled) = (Vec::new(), nodes.start);
    for target in targets.into_iter().chain(nodes.clone()) {
        stack.push(target);
        while let Some(&index) = stack.last() {
            let node = &graph.nodes[index];
            let needs = node.reads.iter().chain(&node.after).map(|&it| it as usize);
            let missing = needs.filter(|&it| it >= nodes.start && !is_issued[it - nodes.start]);
            // The operand with the longest history goes first, so that the others do not wait for it.
            let missing = missing.min_by_key(|&it| (Reverse(depths[it - nodes.start]), it));
            while settled < index
                && (is_issued[settled - nodes.start] || graph.nodes[settled].may_sink)
            {
                settled += 1;
            }
            let above = Some(settled).filter(|&it| it < index && !node.is_movable);
            match missing.or(above) {
                Some(missing) => stack.push(missing),
                None => {
                    stack.pop();
                    if !std::mem::replace(&mut is_issued[index - nodes.start], true) {
                        order.push(index);
                    }
                }
            }
        }
    }
    order
}
