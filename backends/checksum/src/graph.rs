//! Hashes a graph whose nodes have no identity that peers share, such as entities that point at each other.
//!
//! Each node starts with the hash of its own content. In each round it mixes in the hashes of its neighbours, as in
//! colour refinement, until a round tells no more nodes apart.

use alloc::vec::Vec;

use twox_hash::XxHash3_64;

/// The limit on rounds. Every node's content counts, but two graphs that differ only in the structure beyond this
/// distance can hash alike.
const MOST_ROUNDS: usize = 16;

/// Nodes with a hash of their own content, and labelled links between them.
pub struct Graph {
    nodes: Vec<u64>,
    /// From, label, to.
    links: Vec<(usize, u64, usize)>,
}

/// As [`mix`], of numbers that are already little-endian bytes.
#[inline]
pub fn mix_bytes(numbers: &[[u8; 8]]) -> u64 {
    XxHash3_64::oneshot(numbers.as_flattened())
}

/// A hash of some numbers in their order.
#[inline]
pub fn mix<const N: usize>(numbers: [u64; N]) -> u64 {
    mix_bytes(&numbers.map(u64::to_le_bytes))
}

impl Graph {
    /// Nodes with these hashes, numbered from 0, and no links.
    pub fn new(nodes: Vec<u64>) -> Self {
        Self { nodes, links: Vec::new() }
    }

    /// Adds to a node's content. The order of these calls does not count.
    pub fn add_content(&mut self, node: usize, content: u64) {
        self.nodes[node] = self.nodes[node].wrapping_add(content);
    }

    /// Adds a labelled link from one node to another.
    pub fn link(&mut self, from: usize, label: u64, to: usize) {
        self.links.push((from, label, to));
    }

    /// A hash for each node that covers what it points at and what points at it, and so on outwards. It does not
    /// depend on the order of nodes or links. A node without links keeps its own hash.
    pub fn into_hashes(self) -> Vec<u64> {
        let Self { mut nodes, links } = self;
        let mut linked: Vec<_> = links.iter().flat_map(|&(from, _, to)| [from, to]).collect();
        linked.sort_unstable();
        linked.dedup();
        let (mut around, mut distinct) = (alloc::vec![0_u64; nodes.len()], 0);
        for _ in 0..MOST_ROUNDS {
            for &(from, label, to) in &links {
                around[from] = around[from].wrapping_add(mix([0, label, nodes[to]]));
                around[to] = around[to].wrapping_add(mix([1, label, nodes[from]]));
            }
            let mut hashes = Vec::with_capacity(linked.len());
            for &node in &linked {
                nodes[node] = mix([nodes[node], core::mem::take(&mut around[node])]);
                hashes.push(nodes[node]);
            }
            hashes.sort_unstable();
            hashes.dedup();
            // Once a round tells no more nodes apart, no later round will.
            if core::mem::replace(&mut distinct, hashes.len()) == hashes.len() {
                break;
            }
        }
        nodes
    }
}
