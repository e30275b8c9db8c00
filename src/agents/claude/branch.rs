//! Which records a rewind left behind.
//!
//! Walking from the last record to the root is not enough: parallel calls, retries, progress records
//! and a second terminal all hang beside that path, and really happened. So everything is live
//! except a branch that starts with a prompt, was followed by another prompt from an earlier point,
//! and never grew again.

use std::hash::BuildHasher;
use std::num::NonZeroU64;

use hashbrown::HashTable;

/// A prompt without a parent takes back at most this many before it. Past that, a lost link is
/// likelier than a rewind to the very start, and far costlier to mistake.
const FALSE_START: usize = 3;

/// A record's or a reply's id, as a hash: a gigabyte of transcript has some 300,000 of them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key(NonZeroU64);

impl Key {
    pub fn of(id: &[u8]) -> Option<Self> {
        NonZeroU64::new(foldhash::quality::FixedState::default().hash_one(id)).filter(|_| !id.is_empty()).map(Self)
    }
}

/// A record's place in the tree.
#[derive(Debug, Clone, Copy)]
pub struct Node {
    pub key: Option<Key>,
    pub parent: Option<Key>,
    pub role: Role,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The person starts a turn.
    Prompt,
    /// A reply, a tool's result or a compaction.
    Work,
    /// Bookkeeping, and a subagent's records.
    Other,
}

/// For each node, in file order: whether it is live and no repeat of an earlier one.
pub fn live(nodes: &[Node]) -> Vec<bool> {
    let (parents, firsts) = link(nodes);
    let leaf = (0..nodes.len()).rfind(|&index| firsts[index] && nodes[index].role != Role::Other);
    let mut on_path = vec![false; nodes.len()];
    for index in std::iter::successors(leaf, |&index| parents[index].map(|parent| parent as usize)) {
        on_path[index] = true;
    }

    // Going backwards, each node is seen after all its descendants.
    let mut last_descendant = vec![0_u32; nodes.len()];
    let mut live = vec![true; nodes.len()];
    let mut next_on_path = None;
    for (index, node) in nodes.iter().enumerate().rev() {
        if firsts[index] && node.role != Role::Other {
            last_descendant[index] = last_descendant[index].max(index as u32);
            if on_path[index] {
                next_on_path = Some(index);
            } else if node.role == Role::Prompt {
                let replaced = |next: usize| nodes[next].role == Role::Prompt && last_descendant[index] < next as u32;
                live[index] = !next_on_path.is_some_and(replaced);
            }
        }
        if let Some(parent) = parents[index] {
            last_descendant[parent as usize] = last_descendant[parent as usize].max(last_descendant[index]);
        }
    }
    for (index, parent) in parents.iter().enumerate() {
        live[index] &= parent.is_none_or(|parent| live[parent as usize]);
    }
    live.iter().zip(firsts).map(|(live, first)| *live && first).collect()
}

/// Each node's parent, which is always an earlier node, and whether it is the first with its key.
fn link(nodes: &[Node]) -> (Vec<Option<u32>>, Vec<bool>) {
    // Bare indices, since a map from keys would be the largest thing that a long session is read into.
    let mut places = HashTable::<u32>::with_capacity(nodes.len());
    let hash = |&place: &u32| nodes[place as usize].key.map_or(0, |key| key.0.get());
    let mut previous: Option<u32> = None;
    let mut prompts = 0;
    let link_one = |(index, node): (u32, &Node)| {
        prompts += usize::from(node.role == Role::Prompt);
        let place_of = |key: Key| places.find(key.0.get(), |&place| nodes[place as usize].key == Some(key)).copied();
        let parent = match node.parent {
            // The first prompt was taken back and typed anew.
            None if node.role == Role::Prompt && node.key.is_some() && prompts <= FALSE_START + 1 => None,
            // Most records follow their parent, which saves a look-up.
            Some(_) if previous.is_some_and(|previous| nodes[previous as usize].key == node.parent) => previous,
            // A parent can be torn or never written. File order is then the best guess.
            parent => parent.and_then(place_of).or(previous),
        };
        if let Some(key) = node.key {
            if place_of(key).is_some() {
                return (parent, false);
            }
            places.insert_unique(key.0.get(), index, hash);
        }
        previous = Some(index);
        (parent, true)
    };
    (0..).zip(nodes).map(link_one).unzip()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each word is a role's letter, a key and a parent's key; the answer is the live keys.
    fn live_keys(tree: &str) -> String {
        let node = |word: &str| Node {
            role: match &word[..1] {
                "P" => Role::Prompt,
                "W" => Role::Work,
                _ => Role::Other,
            },
            key: Key::of(&word.as_bytes()[1..2]),
            parent: Key::of(&word.as_bytes()[2..]),
        };
        let nodes: Vec<_> = tree.split(' ').map(node).collect();
        tree.split(' ').zip(live(&nodes)).filter(|(_, live)| *live).map(|(word, _)| &word[1..2]).collect()
    }

    #[test]
    fn a_rewind_drops_its_branch() {
        assert_eq!(live_keys("Pa Wba Pcb Wdc Oed Pfb Wgf"), "abfg");
        assert_eq!(live_keys("Pa Wba Ocb Pdc Wed Ofb Pgf"), "abcfg");
        assert_eq!(live_keys("Pa Wba Pc Wdc"), "cd");
    }

    #[test]
    fn parallel_results_and_a_second_terminal_stay() {
        assert_eq!(live_keys("Pa Wba Wcb Wdc Web Wfe Pgf"), "abcdefg");
        assert_eq!(live_keys("Pa Wba Pcb Pdb Wec Wfd"), "abcdef");
    }

    #[test]
    fn broken_links_lose_nothing() {
        assert_eq!(live_keys("Pa Wba Pcz Wdc"), "abcd");
        assert_eq!(live_keys("Pa Wba Oc Pdc"), "abcd");
        assert_eq!(live_keys("Pa Pba Pcb Pdc Pe"), "abcde");
        assert_eq!(live_keys("Pab Wba Pab Wba Pcb"), "abc");
    }
}
