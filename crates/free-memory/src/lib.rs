//! Refuses work that would not fit in the memory that is free.
//!
//! Linux grants more memory than it has, and kills the process that uses it. So a
//! successful allocation does not show that work will fit.

pub use lowrank_core::Error;

/// Work on fewer bytes than this is over in little more time than it takes to ask the system.
pub const LARGE_BYTES: usize = 64 << 20;

/// Refuses work that needs this many more `bytes`, if that passes the machine's free memory and
/// swap, the limit of the process's control group, or its limit on address space (`ulimit -v`).
pub fn check(bytes: usize) -> Result<(), Error> {
    if bytes >= LARGE_BYTES && free_bytes().is_some_and(|free| bytes as u64 > free) {
        return Err(Error::OutOfMemory { bytes });
    }
    lowrank_core::memory::check::<u8>(bytes)
}

/// Windows grants only what it has, and macOS adds swap as it is needed.
#[cfg(not(target_os = "linux"))]
fn free_bytes() -> Option<u64> {
    None
}

#[cfg(target_os = "linux")]
fn free_bytes() -> Option<u64> {
    use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

    let (mut system, id) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    let only_this = ProcessesToUpdate::Some(&[id]);
    system.refresh_processes_specifics(only_this, false, ProcessRefreshKind::nothing());
    // A group's own figure for free memory counts cached files as used.
    let in_group = (system.process(id).and_then(|process| process.cgroup_limits()))
        .map(|group| group.total_memory.saturating_sub(group.rss));
    let in_machine =
        (system.total_memory() > 0).then(|| system.available_memory() + system.free_swap());
    in_machine.into_iter().chain(in_group).min()
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn more_than_is_free_is_refused_with_its_size() {
        let mut system = sysinfo::System::new().unwrap();
        system.refresh_memory();
        // The system would grant this much, but part of it is in use.
        let bytes = (system.total_memory() + system.total_swap()) as usize - (1 << 20);
        assert_eq!(check(bytes), Err(Error::OutOfMemory { bytes }));
        assert_eq!(check(LARGE_BYTES), Ok(()));
    }
}
