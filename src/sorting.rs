//! A stable sort that is compiled once.
//!
//! The standard library compiles its sort anew for each closure. This one sorts places through a dynamic call and
//! then moves the items, which suits every list but the longest.

use std::cmp::Ordering;

/// `key` is asked once for each item.
pub fn by_key<T, Key: Ord>(items: &mut [T], key: impl FnMut(&T) -> Key) {
    let keys: Vec<_> = items.iter().map(key).collect();
    rearrange(order(keys.len(), &|one, other| keys[one].cmp(&keys[other])), &mut |one, other| items.swap(one, other));
}

pub fn by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let order = order(items.len(), &|one, other| compare(&items[one], &items[other]));
    rearrange(order, &mut |one, other| items.swap(one, other));
}

fn order(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut places: Vec<_> = (0..count).collect();
    places.sort_by(|&one, &other| compare(one, other));
    places
}

/// Brings the item at `order[place]` to each `place`, one cycle after another.
fn rearrange(mut order: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..order.len() {
        let mut place = start;
        while let source = std::mem::replace(&mut order[place], place)
            && source != start
            && source != place
        {
            swap(place, source);
            place = source;
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_short_list_comes_out_as_the_standard_sort_leaves_it() {
        for digits in 0..5_usize.pow(5) {
            let mut ours: Vec<_> = (0..5).map(|place| (digits / 5_usize.pow(place) % 5, place)).collect();
            let mut standard = ours.clone();
            let mut compared = ours.clone();
            super::by_key(&mut ours, |(key, _)| *key);
            super::by(&mut compared, |one, other| one.0.cmp(&other.0));
            standard.sort_by_key(|(key, _)| *key);
            assert_eq!([&ours, &compared], [&standard; 2]);
        }
    }
}
