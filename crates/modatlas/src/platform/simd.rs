//! Wider vectors than the target promises.

/// Runs `work`, which must be `#[inline(always)]`, compiled for the widest vectors at hand.
#[inline(always)]
pub(crate) fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        #[expect(
            unsafe_code,
            reason = "baseline x86-64 has no unsigned maximum, on which trimming and bleeding rest"
        )]
        // SAFETY: the processor has AVX2.
        return unsafe { with_avx2(work) };
    }
    // Every browser has had these since 2023.
    #[cfg_attr(target_family = "wasm", target_feature(enable = "simd128"))]
    #[inline]
    fn with_the_usual<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
    with_the_usual(work)
}
