//! Asking for memory ahead of its use. When one sprite in six changes, most of the time goes to waiting for it.

const CACHE_LINE: usize = 64;
/// In items. So many waits overlap.
const LEAD: usize = 24;

/// Starts to bring `value` into the cache.
#[inline(always)]
pub(crate) fn prefetch<T>(value: &T) {
    let start = std::ptr::from_ref(value).cast::<u8>();
    let last = (size_of::<T>() > align_of::<T>()).then(|| size_of::<T>() - 1);
    (0..size_of::<T>()).step_by(CACHE_LINE).chain(last).for_each(|offset| prefetch_line(start.wrapping_add(offset)));
}

#[cfg(target_arch = "x86_64")]
#[expect(unsafe_code, reason = "it saves a third of a frame in which 100,000 sprites play")]
#[inline(always)]
fn prefetch_line(address: *const u8) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    // SAFETY: Every x86-64 has SSE, and a prefetch reads nothing and can't fault.
    unsafe { _mm_prefetch(address.cast(), _MM_HINT_T0) }
}

#[cfg(not(target_arch = "x86_64"))]
fn prefetch_line(_: *const u8) {}

/// Each of `rows`, with one that comes soon. There is none if they are most of a table `of` so many, since the
/// processor then looks ahead itself.
#[inline]
pub(crate) fn with_coming<Row: Copy>(rows: &[Row], of: usize) -> impl Iterator<Item = (Row, Option<Row>)> {
    let coming = if 2 * rows.len() < of { rows.get(LEAD..).unwrap_or_default() } else { &[] };
    rows.iter().enumerate().map(move |(at, &row)| (row, coming.get(at).copied()))
}
