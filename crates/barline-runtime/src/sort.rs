//! Sorting for the code that the web downloads, where each use of a generic sort adds kilobytes.

use std::cmp::Ordering;

/// A stable sort. In the npm package every caller shares one copy of the algorithm.
pub(crate) fn by_key<T: Clone, K: Ord>(items: &mut Vec<T>, key: impl Fn(&T) -> K) {
    match cfg!(barline_web) {
        true => by_way_of_indices(items, key),
        false => items.sort_by_key(key),
    }
}

fn by_way_of_indices<T: Clone, K: Ord>(items: &mut Vec<T>, key: impl Fn(&T) -> K) {
    let order = sorted_indices(items.len(), &|one, other| key(&items[one]).cmp(&key(&items[other])));
    *items = order.into_iter().map(|index| items[index].clone()).collect();
}

#[inline(never)]
fn sorted_indices(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut indices: Vec<usize> = (0..count).collect();
    indices.sort_unstable_by(|&one, &other| compare(one, other).then(one.cmp(&other)));
    indices
}

#[test]
fn both_ways_give_one_order() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut items: Vec<(u8, usize)> = (0..500).map(|place| (random.u8(..20), place)).collect();
    let mut expected = items.clone();
    expected.sort_by_key(|item| item.0);
    by_way_of_indices(&mut items, |item| item.0);
    assert_eq!(items, expected);
}
