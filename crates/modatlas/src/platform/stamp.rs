//! Knowing that a file is as it was, without opening it.

#[cfg(windows)]
mod ntfs;

use std::path::Path;
use std::time::{Duration, SystemTime};

use super::clock;
use super::disk::LastFolder;

/// What no edit of a file can keep.
pub(crate) struct Stamp {
    pub length: u64,
    pub marks: [u64; 3],
    /// When the file last changed, if the marks depend on a clock.
    pub changed: Option<SystemTime>,
}

impl Stamp {
    /// Whether it stands for what is read from now on. A second edit within one tick of the file system's clock gets
    /// the same time, so it waits for that tick to end, unless the file has changed since `start`.
    pub fn settle(&self, start: SystemTime) -> bool {
        /// Twice the longest of Linux's.
        const TICK: Duration = Duration::from_millis(20);
        const COARSE_TICK: Duration = Duration::from_secs(2);
        let Some(changed) = self.changed else { return true };
        let Ok(age) = clock::now().duration_since(changed) else { return false };
        if changed.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|time| time.subsec_nanos() == 0) {
            return age > COARSE_TICK;
        }
        let is_settled = changed <= start;
        if is_settled && age < TICK {
            std::thread::sleep(TICK - age);
        }
        is_settled
    }
}

/// Takes stamps, fastest for one folder's files after another's.
#[derive(Default)]
pub(crate) struct Stamper {
    pub folder: LastFolder,
    /// The last device, and whether it is trusted.
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    device: Option<(rustix::fs::Dev, bool)>,
}

impl Stamper {
    /// From the inode and its change time, which no program can set. `None` where the file system keeps none of its own.
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    #[allow(clippy::useless_conversion, reason = "the fields' types differ between targets")]
    pub fn stamp(&mut self, path: &Path) -> Option<Stamp> {
        use rustix::fs::{AtFlags, FileType};
        let (folder, name) = self.folder.enter(path)?;
        let file = rustix::fs::statat(folder, name, AtFlags::SYMLINK_NOFOLLOW).ok()?;
        self.device.take_if(|(last, _)| *last != file.st_dev);
        let (_, is_trusted) = *self.device.get_or_insert_with(|| (file.st_dev, keeps_change_times(path)));
        let since_epoch = Duration::new(file.st_ctime.try_into().ok()?, file.st_ctime_nsec.try_into().ok()?);
        (is_trusted && FileType::from_raw_mode(file.st_mode).is_file()).then_some(Stamp {
            length: file.st_size.try_into().ok()?,
            marks: [file.st_ino, since_epoch.as_secs(), since_epoch.subsec_nanos().into()],
            changed: Some(SystemTime::UNIX_EPOCH.checked_add(since_epoch)?),
        })
    }

    #[cfg(windows)]
    pub fn stamp(&mut self, path: &Path) -> Option<Stamp> {
        ntfs::stamp(path).map(|(length, marks, changed)| Stamp { length, marks, changed: Some(changed) })
    }

    #[cfg(not(any(target_os = "linux", target_os = "macos", windows)))]
    pub fn stamp(&mut self, _: &Path) -> Option<Stamp> {
        None
    }
}

/// FAT, images and network drives make a change time up, often from the time of modification.
#[cfg(target_os = "linux")]
fn keeps_change_times(path: &Path) -> bool {
    // ext, XFS, Btrfs, F2FS, ZFS, bcachefs, tmpfs and overlayfs.
    const TRUSTED: [u32; 8] =
        [0xef53, 0x5846_5342, 0x9123_683e, 0xf2f5_2010, 0x2fc1_2fc1, 0xca45_1a4e, 0x0102_1994, 0x794c_7630];
    rustix::fs::statfs(path).is_ok_and(|system| TRUSTED.contains(&(system.f_type as u32)))
}

#[cfg(target_os = "macos")]
fn keeps_change_times(path: &Path) -> bool {
    let is_apfs = |name: &[std::ffi::c_char]| bytemuck::cast_slice::<_, u8>(name).starts_with(b"apfs\0");
    rustix::fs::statfs(path).is_ok_and(|system| is_apfs(&system.f_fstypename))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changed_at(changed: SystemTime) -> Stamp {
        Stamp { length: 0, marks: [0; 3], changed: Some(changed) }
    }

    #[test]
    fn a_stamp_counts_only_once_its_tick_has_ended() {
        let since_epoch = clock::now().duration_since(SystemTime::UNIX_EPOCH).unwrap();
        let just_now = SystemTime::UNIX_EPOCH + Duration::new(since_epoch.as_secs(), since_epoch.subsec_nanos() | 1);
        let just_now = just_now - Duration::from_micros(1);
        assert!(changed_at(just_now).settle(clock::now()));
        assert!(clock::now() >= just_now + Duration::from_millis(20));

        assert!(!changed_at(just_now).settle(just_now - Duration::from_secs(1)), "it is still being written");
        assert!(!changed_at(just_now + Duration::from_secs(3600)).settle(clock::now()));
        let next_second = SystemTime::UNIX_EPOCH + Duration::from_secs(since_epoch.as_secs() + 60);
        assert!(!changed_at(next_second).settle(next_second));
        assert!(changed_at(next_second - Duration::from_secs(70)).settle(clock::now()));
    }
}
