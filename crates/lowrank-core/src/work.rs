//! The one rule for when work is shared among threads.

/// The multiply-adds that take about as long as waking a thread.
const TASK: usize = 1 << 21;
/// A pass over memory spends about as long on an entry as a product does on this many multiply-adds.
const PER_ENTRY: usize = 32;

/// An amount of work. It is split only into tasks that each take longer than waking a thread.
///
/// The splits depend on the sizes and the pool alone, which keeps the rounding repeatable.
#[derive(Debug, Clone, Copy)]
pub struct Work(usize);

impl Work {
    /// This many multiply-adds, at the rate of a matrix product.
    pub fn multiply_adds(count: usize) -> Self {
        Self(count)
    }

    /// A pass over this many entries.
    pub fn entries(count: usize) -> Self {
        Self(count.saturating_mul(PER_ENTRY))
    }

    /// Whether each half is worth a thread.
    pub fn is_worth_splitting(self) -> bool {
        self.0 >= 2 * TASK
    }

    /// How many of the current pool's threads it can keep busy: at least 1.
    pub fn threads(self) -> usize {
        // A caller outside the pool also has to be woken, once the tasks are done.
        let least = if rayon::current_thread_index().is_some() { TASK } else { 3 * TASK };
        match self.0 / least {
            0 | 1 => 1,
            most => most.min(rayon::current_num_threads()),
        }
    }

    /// If this is the work for one item, how many items make a task: rayon's `with_min_len`.
    pub fn items_per_task(self) -> usize {
        TASK.div_ceil(self.0.max(1))
    }
}
