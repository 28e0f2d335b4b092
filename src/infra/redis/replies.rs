//! The nodes' replies to one script invocation, and how they are merged.

use std::{collections::HashMap, hash::Hash, ops::Deref};

/// Returns the smallest majority of `node_count` nodes.
pub(super) fn get_majority_size(node_count: usize) -> usize {
    node_count / 2 + 1
}

/// The replies of the nodes that replied, in node order. It dereferences to a slice of them.
pub struct QuorumReplies<Reply> {
    replies: Vec<Reply>,
    node_count: usize,
    has_pending_replies: bool,
}

impl<Reply> QuorumReplies<Reply> {
    /// Returns `replies` from a quorum of `node_count` nodes, whose other nodes have failed.
    pub fn new(replies: Vec<Reply>, node_count: usize) -> Self {
        Self {
            replies,
            node_count,
            has_pending_replies: false,
        }
    }

    /// Records that some node received the invocation and has not replied yet.
    #[must_use]
    pub fn with_pending_replies(self) -> Self {
        Self {
            has_pending_replies: true,
            ..self
        }
    }

    /// Returns true if some node received the invocation and has not replied yet.
    pub fn has_pending_replies(&self) -> bool {
        self.has_pending_replies
    }

    /// Returns true if `vote_count` nodes are a majority of all nodes, including those that did not reply.
    pub fn is_majority(&self, vote_count: usize) -> bool {
        vote_count >= get_majority_size(self.node_count)
    }

    /// Converts each reply. Fails with the first error of `convert`.
    pub fn try_map<Converted, Error>(
        self,
        convert: impl FnMut(Reply) -> Result<Converted, Error>,
    ) -> Result<QuorumReplies<Converted>, Error> {
        Ok(QuorumReplies {
            replies: self.replies.into_iter().map(convert).collect::<Result<_, _>>()?,
            node_count: self.node_count,
            has_pending_replies: self.has_pending_replies,
        })
    }

    /// Converts each reply. A node whose reply converts to `None` counts as failed.
    pub(super) fn filter_map<Converted>(
        self,
        convert: impl FnMut(Reply) -> Option<Converted>,
    ) -> QuorumReplies<Converted> {
        QuorumReplies {
            replies: self.replies.into_iter().filter_map(convert).collect(),
            node_count: self.node_count,
            has_pending_replies: self.has_pending_replies,
        }
    }

    /// Takes the list `get_items` out of each reply, and returns the first copy of each item that a majority may
    /// have. A node that did not reply counts as having every item.
    pub fn merge_by_majority<Item, Key: Eq + Hash>(
        &mut self,
        get_items: impl Fn(&mut Reply) -> &mut Vec<Item>,
        get_key: impl Fn(&Item) -> Key,
    ) -> Vec<Item> {
        let mut items = Vec::new();
        for reply in &mut self.replies {
            items.append(get_items(reply));
        }
        if self.node_count == 1 {
            return items;
        }

        let missing_reply_count = self.node_count - self.replies.len();
        let min_vote_count = get_majority_size(self.node_count).saturating_sub(missing_reply_count);
        let mut vote_counts: HashMap<Key, usize> = HashMap::new();
        for item in &items {
            *vote_counts.entry(get_key(item)).or_default() += 1;
        }
        let mut merged_items = Vec::new();
        for item in items {
            // Removing the count skips the item's later copies.
            let vote_count = vote_counts.remove(&get_key(&item));
            if vote_count.is_some_and(|vote_count| vote_count >= min_vote_count) {
                merged_items.push(item);
            }
        }
        merged_items
    }
}

impl<Reply> Deref for QuorumReplies<Reply> {
    type Target = [Reply];

    fn deref(&self) -> &[Reply] {
        &self.replies
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merge_lists(lists: Vec<Vec<u32>>, node_count: usize) -> Vec<u32> {
        QuorumReplies::new(lists, node_count).merge_by_majority(|list| list, |item| *item)
    }

    #[test]
    fn keeps_one_copy_of_each_item_that_a_majority_has() {
        assert_eq!(merge_lists(vec![vec![1, 2], vec![2, 3], vec![1, 2]], 3), [1, 2]);
    }

    #[test]
    fn counts_a_missing_reply_as_a_vote_for_every_item() {
        assert_eq!(merge_lists(vec![vec![1], vec![2]], 3), [1, 2]);
        assert_eq!(merge_lists(vec![vec![1, 2], vec![1], vec![], vec![]], 5), [1]);
    }

    #[test]
    fn computes_the_majority_over_all_nodes() {
        let replies = QuorumReplies::new(vec![(); 3], 5);
        assert!(!replies.is_majority(2));
        assert!(replies.is_majority(3));
    }
}
