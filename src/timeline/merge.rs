//! Interleaves the two lists of a timeline.

use std::iter::Peekable;

/// An item of one of the two lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Merged<E, A> {
    Endorsement(E),
    Activity(A),
}

/// Takes up to `limit` items from the fronts of both lists, and keeps the order of each. `is_activity_newer` compares
/// the two fronts.
pub(super) fn take_newest<E, A>(
    endorsements: &mut Peekable<impl Iterator<Item = E>>,
    activity: &mut Peekable<impl Iterator<Item = A>>,
    limit: usize,
    is_activity_newer: impl Fn(&A, &E) -> bool,
) -> Vec<Merged<E, A>> {
    let take_next = || {
        let endorsement = endorsements.peek();
        match activity.next_if(|item| endorsement.is_none_or(|endorsement| is_activity_newer(item, endorsement))) {
            Some(item) => Some(Merged::Activity(item)),
            None => endorsements.next().map(Merged::Endorsement),
        }
    };
    std::iter::from_fn(take_next).take(limit).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each of the 256 ways to divide eight times, with ties, between the lists, at each page size.
    #[test]
    fn pages_have_every_item_once_and_newest_first() {
        let times = [9, 7, 7, 7, 4, 2, 2, 1];
        for division in 0..1_u32 << times.len() {
            let mut endorsement_times = Vec::new();
            let mut activity_times = Vec::new();
            for (index, time) in times.into_iter().enumerate() {
                if division & (1 << index) == 0 {
                    endorsement_times.push(time);
                } else {
                    activity_times.push(time);
                }
            }
            for page_size in 1..=times.len() {
                let merged_times = merge_in_pages(&endorsement_times, &activity_times, page_size);
                assert_eq!(merged_times, times, "division {division}, page size {page_size}");
            }
        }
    }

    fn merge_in_pages(endorsement_times: &[i32], activity_times: &[i32], page_size: usize) -> Vec<i32> {
        let mut endorsements = endorsement_times.iter().copied().peekable();
        let mut activity = activity_times.iter().copied().peekable();
        let mut times = Vec::new();
        while endorsements.peek().is_some() || activity.peek().is_some() {
            let page = take_newest(&mut endorsements, &mut activity, page_size, |item, endorsement| {
                item > endorsement
            });
            assert!((1..=page_size).contains(&page.len()));
            for Merged::Endorsement(time) | Merged::Activity(time) in page {
                times.push(time);
            }
        }
        times
    }
}
