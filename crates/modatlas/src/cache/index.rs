//! An atlas without its pixels, as a cache entry holds it.

use crate::atlas::{Atlas, Page};

/// A band's compressed length and hash.
pub(super) type ChunkHeader = (usize, u64);

/// The pages come first, so that they can be filled while the sprites are still being read.
pub(super) fn write(atlas: &Atlas, chunks: &[ChunkHeader]) -> Option<Vec<u8>> {
    let Atlas { pages, sprites, placeholder, white, mods, problems, basis, from_cache: _, patch: _, cache_write: _ } =
        atlas;
    let pages: Vec<_> = pages
        .iter()
        .map(|Page { width, height, layers, mip_levels, group, filter, output, pixels: _, alpha_mask: _ }| {
            (width, height, layers, mip_levels, group, filter, output)
        })
        .collect();
    postcard::to_stdvec(&((pages, chunks), (sprites, placeholder, white, mods, problems, basis))).ok()
}

/// The pages, their chunks, and the bytes for [`read_atlas`].
pub(super) fn read_pages(index: &[u8]) -> Option<(Vec<Page>, Vec<ChunkHeader>, &[u8])> {
    let ((pages, chunks), rest): ((Vec<_>, _), _) = postcard::take_from_bytes(index).ok()?;
    let page = |(width, height, layers, mip_levels, group, filter, output)| Page {
        width,
        height,
        layers,
        mip_levels,
        group,
        filter,
        output,
        pixels: Vec::new(),
        alpha_mask: None,
    };
    Some((pages.into_iter().map(page).collect(), chunks, rest))
}

/// All but the pages.
pub(super) fn read_atlas(rest: &[u8]) -> Option<Atlas> {
    let (sprites, placeholder, white, mods, problems, basis) = postcard::from_bytes(rest).ok()?;
    let pages = Vec::new();
    Some(Atlas {
        pages,
        sprites,
        placeholder,
        white,
        mods,
        problems,
        basis,
        from_cache: true,
        patch: None,
        cache_write: None,
    })
}
