//! What a TGA's fourth channel means. The decoder takes it for alpha, whatever the file says.

use crate::pixels::Pixmap;
use crate::pixels::edit::recolor;

/// Makes a decoded `image` opaque if its file declares no alpha. Returns whether that changed its shape.
pub(super) fn settle_alpha(file: &[u8], image: &mut Pixmap) -> bool {
    const STRAIGHT: u8 = 3;
    const PREMULTIPLIED: u8 = 4;
    match stated_meaning(file) {
        Some(STRAIGHT) => return false,
        Some(PREMULTIPLIED) => {
            recolor::unpremultiply(image);
            return false;
        }
        None if file.get(17).is_some_and(|descriptor| descriptor & 0x0f > 0) => return false,
        _ => {}
    }
    let first = image.get(0, 0)[3];
    let varies = image.pixels().iter().any(|pixel| pixel[3] != first);
    image.pixels_mut().iter_mut().for_each(|pixel| pixel[3] = u8::MAX);
    varies
}

/// The "attributes type" of the extension area, which counts for more than the header's bits.
fn stated_meaning(file: &[u8]) -> Option<u8> {
    let (_, footer) = file.strip_suffix(b"TRUEVISION-XFILE.\0")?.split_last_chunk::<8>()?;
    let start = u32::from_le_bytes(*footer.first_chunk()?) as usize;
    file.get(start..).filter(|_| start > 0)?.get(494).copied()
}
