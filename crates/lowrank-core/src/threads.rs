//! Parallel loops that are cheap to compile.
//!
//! rayon's iterators are compiled anew for each closure. These go through one function that is not
//! generic, so they suit any loop whose items are each worth a thread.

/// `rayon::join`, for work that returns nothing.
#[inline(never)]
fn join_erased(first: &mut (dyn FnMut() + Send), second: &mut (dyn FnMut() + Send)) {
    rayon::join(first, second);
}

/// Runs both, side by side if a thread of the pool is free.
pub fn join<A: Send, B: Send>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    let (mut first, mut second, mut a, mut b) = (Some(first), Some(second), None, None);
    join_erased(&mut || a = first.take().map(|run| run()), &mut || {
        b = second.take().map(|run| run());
    });
    a.zip(b).expect("rayon runs both")
}

/// Calls `work` on each item, side by side.
pub fn for_each<Item: Send>(items: &mut [Item], work: &(dyn Fn(&mut Item) + Sync)) {
    match items {
        [] => {}
        [only] => work(only),
        _ => {
            let (left, right) = items.split_at_mut(items.len() / 2);
            join_erased(&mut || for_each(left, work), &mut || for_each(right, work));
        }
    }
}

/// The answer of `work` for each item, in order. The items are worked on side by side.
pub fn map<Item: Send, Answer: Send>(
    items: impl IntoIterator<Item = Item>,
    work: impl Fn(Item) -> Answer + Sync,
) -> Vec<Answer> {
    let mut slots = Vec::from_iter(items.into_iter().map(|item| (Some(item), None)));
    for_each(&mut slots, &|(item, answer)| *answer = item.take().map(&work));
    slots.into_iter().filter_map(|(_, answer)| answer).collect()
}

/// Runs `work` on a thread of the pool. Many short parallel steps cost less to start from there.
pub fn in_pool<Answer: Send>(work: impl FnOnce() -> Answer + Send) -> Answer {
    join(work, || ()).0
}
