//! Asking the system for large buffers in large pieces.

pub(crate) const HUGE_PAGE: usize = 2 << 20;

/// For memory that is still untouched, and will be written in full.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "faulting memory in 4 KiB at a time takes longer than filling it")]
pub(crate) fn prefer(memory: &mut [u8]) {
    let Some(aligned) =
        memory.get_mut(memory.as_ptr().align_offset(HUGE_PAGE)..).filter(|aligned| aligned.len() >= HUGE_PAGE)
    else {
        return;
    };
    // SAFETY: the range lies within `memory`, and this advice changes no byte of it.
    unsafe { libc::madvise(aligned.as_mut_ptr().cast(), aligned.len() / HUGE_PAGE * HUGE_PAGE, libc::MADV_HUGEPAGE) };
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn prefer(_: &mut [u8]) {}
