//! Windows refuses while another thread, or a virus scanner, has a file open.

use std::io;
use std::time::Duration;

const ACCESS_DENIED: i32 = 5;
pub(super) const SHARING_VIOLATION: i32 = 32;

/// There it tries for a second, and elsewhere once.
pub(super) fn patiently<T>(attempt: impl Fn() -> io::Result<T>) -> io::Result<T> {
    let mut tries = if cfg!(windows) { 0..100 } else { 0..0 };
    loop {
        let result = attempt();
        let code = result.as_ref().err().and_then(io::Error::raw_os_error);
        if !matches!(code, Some(ACCESS_DENIED | SHARING_VIOLATION)) || tries.next().is_none() {
            return result;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}
