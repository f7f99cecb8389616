//! The chunks of a PNG that decide its pixels.

use crate::common::size::Size;
use crate::platform::codec::crc32;

/// The optional chunks that bear on the pixels. Each other has a name that starts in lower case too.
const NEVER_IGNORED: [&[u8; 4]; 4] = [b"tRNS", b"acTL", b"fcTL", b"fdAT"];

/// What a file says of its samples, not yet checked for sense.
pub(super) struct Chunks<'a> {
    pub color_type: u8,
    pub depth: u8,
    pub palette: Option<&'a [u8]>,
    pub transparency: Option<&'a [u8]>,
}

/// Appends the image data to `stream`, if the file is whole, plain and of this `size`, and its checksums hold.
pub(super) fn read<'a>(file: &'a [u8], size: Size, stream: &mut Vec<u8>) -> Option<Chunks<'a>> {
    let mut rest = file.get(8..)?;
    let header = PngChunk::take(&mut rest).filter(|chunk| chunk.kind == b"IHDR")?.checked_data()?;
    // The last of the zeros says that it is not interlaced.
    let &[depth, color_type, 0, 0, 0] = header.strip_prefix(size.map(u32::to_be_bytes).as_flattened())? else {
        return None;
    };
    let (mut palette, mut transparency) = (None, None);
    let (mut has_data, mut previous) = (false, b"IHDR");
    loop {
        let chunk = PngChunk::take(&mut rest)?;
        match chunk.kind {
            b"PLTE" if !has_data && palette.is_none() && transparency.is_none() => {
                palette = Some(chunk.checked_data()?)
            }
            b"tRNS" if !has_data && transparency.is_none() => transparency = Some(chunk.checked_data()?),
            b"IDAT" if !has_data || previous == b"IDAT" => {
                stream.extend_from_slice(chunk.checked_data()?);
                has_data = true;
            }
            b"IEND" => return Some(Chunks { color_type, depth, palette, transparency }),
            kind if kind[0].is_ascii_lowercase() && !NEVER_IGNORED.contains(&kind) => _ = chunk.checked_data()?,
            _ => return None,
        }
        previous = chunk.kind;
    }
}

struct PngChunk<'a> {
    kind: &'a [u8; 4],
    kind_and_data: &'a [u8],
    checksum: u32,
}

impl<'a> PngChunk<'a> {
    fn take(rest: &mut &'a [u8]) -> Option<Self> {
        let (length, after_length) = rest.split_first_chunk()?;
        let (kind_and_data, after_data) =
            after_length.split_at_checked((u32::from_be_bytes(*length) as usize).checked_add(4)?)?;
        let (checksum, next) = after_data.split_first_chunk()?;
        *rest = next;
        Some(Self { kind: kind_and_data.first_chunk()?, kind_and_data, checksum: u32::from_be_bytes(*checksum) })
    }

    fn checked_data(&self) -> Option<&'a [u8]> {
        (crc32(self.kind_and_data) == self.checksum).then(|| &self.kind_and_data[4..])
    }
}
