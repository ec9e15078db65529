//! The cycles of a graph of names, found without recursion, so that a chain may be of any length.

use indexmap::IndexSet;
use petgraph::{
    algo::kosaraju_scc,
    graph::{DiGraph, NodeIndex},
};
use rustc_hash::FxBuildHasher;
use thermite_ladder::ir::Name;

/// So many names are cheaper to look at for each item than by way of a table of the whole package.
pub(crate) const FEW: usize = 32;

/// Names that all reach each other.
pub(crate) struct Component {
    /// Sorted.
    pub(crate) members: Vec<Name>,
    /// False for a lone name with no edge to itself.
    pub(crate) is_cycle: bool,
    /// The other components that a member has an edge to. They stand earlier in the list.
    pub(crate) successors: Vec<usize>,
}

/// The components of all that `roots` reach, each after those that it reaches.
pub(crate) fn components(
    roots: impl IntoIterator<Item = Name>,
    mut edges_from: impl FnMut(&Name) -> Vec<Name>,
) -> Vec<Component> {
    let mut names: IndexSet<Name, FxBuildHasher> = roots.into_iter().collect();
    let mut graph = DiGraph::<(), ()>::default();
    let mut edges = Vec::new();
    while let Some(name) = names.get_index(graph.node_count()) {
        let from = graph.add_node(());
        edges.extend(edges_from(name).into_iter().map(|to| (from, NodeIndex::new(names.insert_full(to).0))));
    }
    graph.extend_with_edges(edges);

    let mut component_of = vec![0; names.len()];
    let describe = |(index, nodes): (usize, Vec<NodeIndex>)| {
        nodes.iter().for_each(|node| component_of[node.index()] = index);
        let reached = nodes.iter().flat_map(|&node| graph.neighbors(node));
        let mut successors: Vec<usize> = reached.map(|node| component_of[node.index()]).collect();
        successors.sort_unstable();
        successors.dedup();
        let is_cycle = successors.pop_if(|last| *last == index).is_some();
        let mut members: Vec<Name> = nodes.iter().map(|node| names[node.index()].clone()).collect();
        members.sort();
        Component { members, is_cycle, successors }
    };
    kosaraju_scc(&graph).into_iter().enumerate().map(describe).collect()
}

/// For each component, the most names that pass `counts` on any one path from it.
pub(crate) fn depths(components: &[Component], counts: impl Fn(&Name) -> bool) -> Vec<usize> {
    let mut depths = Vec::with_capacity(components.len());
    for component in components {
        let below = component.successors.iter().map(|&successor| depths[successor]).max().unwrap_or(0);
        depths.push(below + component.members.iter().filter(|name| counts(name)).count());
    }
    depths
}
