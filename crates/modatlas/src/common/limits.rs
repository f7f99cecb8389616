//! What a mod may ask of the machine.

use std::time::Duration;

use super::problem::Problem;
use super::problem::code::ProblemCode;
use crate::platform::room;

/// Past one of these, a file or mod is refused by name, before the memory is allocated.
///
/// Defaults in brackets are for 32-bit programs, and so for the browser.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The longer side of one image or frame. Default: 65,536.
    pub image_side: u32,
    /// The pixels of one image or frame. Default: 16384² (8192²).
    pub image_pixels: u64,
    /// One file, unpacked. Default: 512 MiB (128 MiB).
    pub file_bytes: u64,
    /// The images, definitions and sheets of one zipped mod, unpacked. Default: 8 GiB (512 MiB).
    pub zip_bytes: u64,
    /// One RON, JSON or `.atlas` file. A mod may have twice as much in all. Default: 32 MiB.
    pub text_bytes: u64,
    /// The frames of one sprite. Default: 65,536.
    pub frames: usize,
    /// Definitions that refer to definitions, and folders in folders. Default: 64.
    pub depth: usize,
    /// The files, or the definitions, of one mod. Default: 1,000,000.
    pub entries: usize,
    /// The untrimmed pixels of one build with their borders, as RGBA. Over it, the largest mod is
    /// left out. Default: 8 GiB (4 GiB).
    pub build_bytes: u64,
    /// The memory that a build may take at its peak. Over it, the largest mod is left out. Default:
    /// what the process can still have when the build starts, by the machine's memory and any cap
    /// on it.
    pub memory_bytes: Option<u64>,
    /// The work that one mod may cause, in units of about a nanosecond. Default: 6,000,000,000.
    pub work: u64,
    /// The memory for frames that are being decoded or edited at once; further jobs wait.
    /// Default: 1 GiB.
    pub decoding_bytes: u64,
    /// Pages above this size get a warning. Default: 1 GiB.
    pub page_warning_bytes: u64,
    /// In a browser: how long a download may take, beyond a second for each 32 KiB that is under way. Default: 30 s.
    pub download_wait: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        let by_address_space = |small, large| if usize::BITS <= 32 { small } else { large };
        Self {
            image_side: 65_536,
            image_pixels: by_address_space(8192 * 8192, 16_384 * 16_384),
            file_bytes: by_address_space(128 << 20, 512 << 20),
            zip_bytes: by_address_space(512 << 20, 8 << 30),
            text_bytes: 32 << 20,
            frames: 65_536,
            depth: 64,
            entries: 1_000_000,
            build_bytes: by_address_space(4 << 30, 8 << 30),
            memory_bytes: None,
            work: 6_000_000_000,
            decoding_bytes: 1 << 30,
            page_warning_bytes: 1 << 30,
            download_wait: Duration::from_secs(30),
        }
    }
}

impl Limits {
    /// [`memory_bytes`](Self::memory_bytes), or else what it comes to now.
    pub(crate) fn memory(&self) -> u64 {
        self.memory_bytes.unwrap_or_else(room::for_a_build).min(isize::MAX as u64)
    }

    pub(crate) fn check_image(&self, [width, height]: [u32; 2]) -> Result<(), Box<Problem>> {
        if width.max(height) <= self.image_side && u64::from(width) * u64::from(height) <= self.image_pixels {
            return Ok(());
        }
        let Self { image_side, image_pixels, .. } = self;
        let message =
            format!("{width}×{height} pixels is past the limit of {image_side} a side and {image_pixels} in all");
        Err(Problem::new(ProblemCode::LimitExceeded, message).into())
    }

    pub(crate) fn check_frames(&self, count: u64) -> Result<(), Box<Problem>> {
        if count <= self.frames as u64 {
            return Ok(());
        }
        let message = format!("{count} frames is past the limit of {} in one sprite", self.frames);
        Err(Problem::new(ProblemCode::LimitExceeded, message).into())
    }
}
