//! How much more memory the process can have.

use std::num::NonZeroU64;
use std::sync::LazyLock;

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

/// What is left under the lowest of the machine's memory, its control group's, and the caps on this
/// process, less a reserve for threads and for the rest of the game.
///
/// Other programs' memory doesn't count, so that the same mods load on every start.
pub(crate) fn for_a_build() -> u64 {
    const RESERVE: u64 = 128 << 20;
    let room = measure().unwrap_or(u64::MAX).min(isize::MAX as u64);
    share_of(room, IS_PHONE).saturating_sub(RESERVE)
}

/// Whether the program was built for Android or iOS.
pub const IS_PHONE: bool = cfg!(any(target_os = "android", target_os = "ios"));

/// A phone has no swap, and ends an app that has taken about half.
fn share_of(room: u64, is_phone: bool) -> u64 {
    if is_phone { room / 3 } else { room - room / 8 }
}

/// All that the machine has.
pub fn machine_memory() -> Option<u64> {
    static BYTES: LazyLock<Option<u64>> = LazyLock::new(|| {
        let mut system = System::new().ok()?;
        system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
        NonZeroU64::new(system.total_memory()).map(NonZeroU64::get)
    });
    *BYTES
}

fn measure() -> Option<u64> {
    let (mut system, id) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[id]),
        false,
        ProcessRefreshKind::nothing().with_memory(),
    );
    let (resident, mapped) = system.process(id).map_or((0, 0), |process| (process.memory(), process.virtual_memory()));
    let group = system.process(id).and_then(|process| process.cgroup_limits()).map(|group| group.total_memory);
    let physical = [machine_memory(), group].into_iter().flatten().filter(|&bytes| bytes > 0);
    physical
        .map(|bytes| bytes.saturating_sub(resident))
        .chain(address_space_cap().map(|cap| cap.saturating_sub(mapped)))
        .min()
}

/// The most that the process may map, touched or not, as `ulimit -v` and `-d` set it.
#[cfg(target_os = "linux")]
pub(crate) fn address_space_cap() -> Option<u64> {
    use rustix::process::{Resource, getrlimit};
    [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current).min()
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn address_space_cap() -> Option<u64> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_build_gets_a_third_of_a_phone_and_most_of_a_desktop() {
        assert_eq!([true, false].map(|is_phone| share_of(24 << 30, is_phone)), [8 << 30, 21 << 30]);
    }
}
