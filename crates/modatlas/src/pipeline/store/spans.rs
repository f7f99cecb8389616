//! Rows without the blank texels at their ends, of which a trimmed sprite still has many.
//!
//! The form is one word for each row, holding its first column and its length, and then the texels.

/// The columns of one row that aren't blank.
pub(crate) struct RowSpan<'a> {
    pub start: usize,
    pub texels: &'a [u32],
}

/// Replaces `words` with the rows of `texels`. No page is as wide as 2^16, so no cell is.
pub(crate) fn encode(texels: &[u32], width: usize, words: &mut Vec<u32>) {
    /// How many blank texels are passed over at once.
    const RUN: usize = 8;
    words.clear();
    words.resize(texels.len() / width, 0);
    for (y, row) in texels.chunks_exact(width).enumerate() {
        let is_blank = |run: &&[u32; RUN]| run.iter().fold(0, |any, texel| any | texel) == 0;
        let end = width - RUN * row.as_rchunks().1.iter().rev().take_while(is_blank).count();
        let end = row[..end].iter().rposition(|&texel| texel != 0).map_or(0, |last| last + 1);
        let start = RUN * row[..end].as_chunks().0.iter().take_while(is_blank).count();
        let start = start + row[start..end].iter().position(|&texel| texel != 0).unwrap_or(0);
        words[y] = (start << 16 | (end - start)) as u32;
        words.extend_from_slice(&row[start..end]);
    }
}

pub(crate) fn decode(words: &[u32], height: u32) -> impl Iterator<Item = RowSpan<'_>> {
    let (rows, mut rest) = words.split_at(height as usize);
    rows.iter().map(move |&row| {
        let texels;
        (texels, rest) = rest.split_at(row as usize & 0xffff);
        RowSpan { start: row as usize >> 16, texels }
    })
}

impl RowSpan<'_> {
    /// The texel in any column of the row.
    pub fn get(&self, x: usize) -> u32 {
        self.texels.get(x.wrapping_sub(self.start)).copied().unwrap_or(0)
    }
}
