//! Stamps on Windows. A program can set any of a file's times there, but not its number in the volume's journal of changes.

#![expect(unsafe_code, reason = "the standard library asks for neither, and without them each start reads every file")]

use std::fs::File;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::path::{Component, Path, Prefix};
use std::ptr::{null, null_mut};
use std::time::{Duration, SystemTime};

use windows_sys::Win32::Storage::FileSystem::{
    FILE_BASIC_INFO, FILE_FLAG_OPEN_REPARSE_POINT, FILE_READ_ATTRIBUTES, FileBasicInfo, GetFileInformationByHandleEx,
};
use windows_sys::Win32::System::IO::DeviceIoControl;
use windows_sys::Win32::System::Ioctl::{FSCTL_READ_FILE_USN_DATA, USN_RECORD_V2};

/// A file's length, its marks, and when it last changed. `None` on a network drive, and on a volume that keeps no journal.
pub(super) fn stamp(path: &Path) -> Option<(u64, [u64; 3], SystemTime)> {
    /// Windows counts tenths of microseconds since 1601.
    const UNIX_EPOCH: u64 = 116_444_736_000_000_000;
    // A resolved path names a network drive by its server.
    let Component::Prefix(drive) = path.components().next()? else { return None };
    matches!(drive.kind(), Prefix::VerbatimDisk(_)).then_some(())?;
    // So opened, it keeps no writer out, and no virus scanner reads it.
    let mut options = File::options();
    let file = options.access_mode(FILE_READ_ATTRIBUTES).custom_flags(FILE_FLAG_OPEN_REPARSE_POINT).open(path).ok()?;
    let record = last_record(&file)?;
    // The journal notes only the first write and the closing, and another system that writes to the disk notes nothing.
    let (changed, length) = (change_time(&file)?, file.metadata().ok().filter(|file| file.is_file())?.len());
    let since_epoch = Duration::from_nanos(changed.checked_sub(UNIX_EPOCH)?.checked_mul(100)?);
    Some((
        length,
        [record.FileReferenceNumber, record.Usn.cast_unsigned(), changed],
        SystemTime::UNIX_EPOCH + since_epoch,
    ))
}

fn last_record(file: &File) -> Option<USN_RECORD_V2> {
    // The file's name, of up to 510 bytes, follows the first.
    let (mut records, mut written) = ([USN_RECORD_V2::default(); 10], 0);
    let (output, room) = (records.as_mut_ptr().cast(), size_of_val(&records) as u32);
    // SAFETY: the handle is open and not overlapped, `room` is the output's size, and any bytes are a valid record.
    let is_read = unsafe {
        DeviceIoControl(
            file.as_raw_handle(),
            FSCTL_READ_FILE_USN_DATA,
            null(),
            0,
            output,
            room,
            &mut written,
            null_mut(),
        )
    };
    Some(records[0]).filter(|record| is_read != 0 && record.MajorVersion == 2 && record.Usn > 0)
}

fn change_time(file: &File) -> Option<u64> {
    let (mut times, room) = (FILE_BASIC_INFO::default(), size_of::<FILE_BASIC_INFO>() as u32);
    // SAFETY: the handle is open, and the output has the type and the size that this class asks for.
    let is_read =
        unsafe { GetFileInformationByHandleEx(file.as_raw_handle(), FileBasicInfo, (&raw mut times).cast(), room) };
    times.ChangeTime.try_into().ok().filter(|_| is_read != 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Wine keeps no journal, so there this shows only that nothing is stamped without one.
    #[test]
    fn an_edit_that_keeps_the_length_and_the_time_keeps_no_stamp() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().canonicalize().unwrap().join("a.png");
        std::fs::write(&path, "old").unwrap();
        let file = File::options().read(true).write(true).open(&path).unwrap();
        let (before, written) = (stamp(&path), file.metadata().unwrap().modified().unwrap());
        assert_eq!(before.is_some(), last_record(&file).is_some());
        assert!(change_time(&file).unwrap() > 0);

        std::fs::write(&path, "new").unwrap();
        file.set_modified(written).unwrap();
        assert!(before.is_none_or(|(_, marks, _)| marks != stamp(&path).unwrap().1));
    }
}
