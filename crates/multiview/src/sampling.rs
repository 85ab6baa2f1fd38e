//! Bounding the work on a large set.

pub(crate) use eval::evenly;
use faceio::Labels;

/// At most `budget` images. It leaves out classes before it leaves a class with too few images to
/// show how they vary.
pub(crate) fn sample_of(classes: &Labels, budget: usize) -> Vec<usize> {
    const FEWEST: usize = 8;
    let mut members = classes.members();
    if classes.ids.len() <= budget {
        return members.concat();
    }
    members.sort_by_key(|class| class.len() == 1);
    let share = (budget / members.len()).max(FEWEST);
    members.iter().flat_map(|class| evenly(class, share)).take(budget).collect()
}
