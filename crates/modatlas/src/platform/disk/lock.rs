//! Locks between processes. On a file system that has none, such as some network drives, every lock is free.

use std::fs::File;
use std::io;
use std::path::Path;

/// It is held until it is dropped.
pub(crate) struct Lock(File);

#[derive(Clone, Copy)]
enum Operation {
    Share,
    Take,
    TakeIfFree,
    Release,
}

impl Lock {
    /// Waits for whoever has it alone.
    pub fn shared(file: File) -> Self {
        _ = apply(&file, Operation::Share);
        Self(file)
    }

    pub fn if_free(file: File) -> Option<Self> {
        let is_held = apply(&file, Operation::TakeIfFree).is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock);
        if is_held { None } else { Some(Self(file)) }
    }

    /// Waits for all others. The file is made if need be, and stays.
    pub fn on_file(path: &Path) -> io::Result<Self> {
        let file = File::options().create(true).truncate(false).write(true).open(path)?;
        _ = apply(&file, Operation::Take);
        Ok(Self(file))
    }

    /// Waits for all others, and leaves no file behind.
    #[cfg(unix)]
    pub fn on_folder(folder: &Path) -> io::Result<Self> {
        let file = File::open(folder)?;
        _ = apply(&file, Operation::Take);
        Ok(Self(file))
    }

    /// Windows can't lock a folder, so the lock is a file that only one can open, and that goes when it is closed.
    #[cfg(windows)]
    pub fn on_folder(folder: &Path) -> io::Result<Self> {
        use std::os::windows::fs::OpenOptionsExt;

        use super::patience::{SHARING_VIOLATION, patiently};
        const DELETE_ON_CLOSE: u32 = 0x0400_0000;
        let mut options = File::options();
        options.create(true).truncate(false).write(true).share_mode(0).custom_flags(DELETE_ON_CLOSE);
        loop {
            match patiently(|| options.open(folder.join(".lock"))) {
                Err(error) if error.raw_os_error() == Some(SHARING_VIOLATION) => {}
                opened => return opened.map(Self),
            }
        }
    }
}

impl Drop for Lock {
    /// Closing is not enough while a child process that is being started has a copy of the handle.
    fn drop(&mut self) {
        _ = apply(&self.0, Operation::Release);
    }
}

/// The standard library's locks leave out Android before Rust 1.98.
#[cfg(unix)]
fn apply(file: &File, operation: Operation) -> io::Result<()> {
    use rustix::fs::FlockOperation;
    let operation = match operation {
        Operation::Share => FlockOperation::LockShared,
        Operation::Take => FlockOperation::LockExclusive,
        Operation::TakeIfFree => FlockOperation::NonBlockingLockExclusive,
        Operation::Release => FlockOperation::Unlock,
    };
    Ok(rustix::io::retry_on_intr(|| rustix::fs::flock(file, operation))?)
}

#[cfg(windows)]
fn apply(file: &File, operation: Operation) -> io::Result<()> {
    match operation {
        Operation::Share => file.lock_shared(),
        Operation::Take => file.lock(),
        Operation::TakeIfFree => Ok(file.try_lock()?),
        Operation::Release => file.unlock(),
    }
}
