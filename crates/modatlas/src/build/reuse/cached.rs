//! An atlas as a cache entry's index and chunks.

use std::fs::File;
use std::io::Read;
use std::sync::Mutex;

use super::basis::Basis;
use crate::atlas::Atlas;
use crate::atlas::page::Page;
use crate::build::compose::band;
use crate::build::options::BuildOptions;
use crate::build::progress::Stage;
use crate::cache::chunk::{Chunk, ChunkHeader};
use crate::cache::{Cache, CacheWrite, Key};
use crate::format::renames::Renames;
use crate::platform::workers::{self, lock};

pub(crate) fn read(cache: &Cache, key: Key, options: &BuildOptions, renames: Renames) -> Option<(Atlas, Basis)> {
    let (index, file) = cache.open(key)?;
    let (mut pages, chunks, rest) = read_pages(&index)?;
    let (filled, rest) = workers::join(|| fill(&mut pages, file, chunks, options), || postcard::from_bytes(rest).ok());
    let (sprites, placeholder, white, mods, problems, basis) = filled.and(rest)?;
    Some((
        Atlas { pages, sprites, placeholder, white, mods, problems, from_cache: true, cache_write: None, renames },
        basis,
    ))
}

pub(crate) fn entry(cache: &Cache, key: Key, atlas: &Atlas, basis: &Basis, chunks: Vec<Chunk>) -> Option<CacheWrite> {
    let headers: Vec<_> = chunks.iter().map(Chunk::header).collect();
    Some(CacheWrite::new(cache, key, write_index(atlas, basis, &headers)?, chunks))
}

/// The pages come first, so that they can be filled while the sprites are still being read.
fn write_index(atlas: &Atlas, basis: &Basis, chunks: &[ChunkHeader]) -> Option<Vec<u8>> {
    let Atlas { pages, sprites, placeholder, white, mods, problems, from_cache: _, cache_write: _, renames: _ } = atlas;
    let pages: Vec<_> = pages
        .iter()
        .map(|Page { width, height, layers, mip_levels, group, filter, repeat, output, pixels: _, alpha_mask: _ }| {
            (width, height, layers, mip_levels, group, filter, repeat, output)
        })
        .collect();
    postcard::to_stdvec(&((pages, chunks), (sprites, placeholder, white, mods, problems, basis))).ok()
}

/// The pages, their chunks, and the rest of the index.
fn read_pages(index: &[u8]) -> Option<(Vec<Page>, Vec<ChunkHeader>, &[u8])> {
    let ((pages, chunks), rest): ((Vec<_>, _), _) = postcard::take_from_bytes(index).ok()?;
    let page = |(width, height, layers, mip_levels, group, filter, repeat, output)| Page {
        width,
        height,
        layers,
        mip_levels,
        group,
        filter,
        repeat,
        output,
        pixels: Vec::new(),
        alpha_mask: None,
    };
    Some((pages.into_iter().map(page).collect(), chunks, rest))
}

/// Reads each band from its chunk.
fn fill(pages: &mut [Page], file: File, chunks: Vec<ChunkHeader>, options: &BuildOptions) -> Option<()> {
    let bands = band::allocate(pages, options.alpha_mask);
    let stage = options.progress.enter(Stage::Compose, bands.len());
    if bands.len() != chunks.len() {
        return None;
    }
    let remaining = Mutex::new((file, bands.into_iter().zip(chunks)));
    let fill_remaining = || {
        let mut chunk = Vec::new();
        while !options.progress.is_cancelled() {
            let mut remaining = lock(&remaining);
            let Some((mut band, (length, hash))) = remaining.1.next() else { return Some(()) };
            chunk.resize(chunk.len().max(length), 0);
            remaining.0.read_exact(&mut chunk[..length]).ok()?;
            drop(remaining);
            Chunk::unpack(&chunk[..length], hash, band.pixels)?;
            band.fill_mask();
            stage.step();
        }
        None
    };
    workers::map(vec![(); workers::pool_size()], |()| fill_remaining()).into_iter().collect()
}
