//! Downloading the layers that a stack needs, where they are in a bundle.

use std::sync::Arc;

use foldhash::HashSet;

use super::base::{MissingBase, is_for_the_atlas};
use super::files::Files;
use super::files::download::TRY_AGAIN;
use super::files::piece::Piece;
use super::game::Game;
use super::installed::Installed;
use super::mods::parts::PartInfo;
use super::mods::{ModInfo, ModState};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::text::show_bytes;

/// Returns a refusal for each mod that didn't arrive whole. The next build tries it again.
pub(super) async fn fetch<'a>(
    game: &Game,
    installed: &Installed,
    base_parts: &[PartInfo],
    mods: impl Iterator<Item = (&'a ModInfo, &'a Files)>,
) -> Result<Vec<Problem>, MissingBase> {
    let Some(downloader) = game.package.as_ref().and_then(|package| package.downloader()) else {
        return Ok(Vec::new());
    };
    // The game's code may name image folders that the bundle's maker didn't know of.
    let base =
        lacking(&installed.base, |key| is_for_the_atlas(key, base_parts, &installed.base_folders, &installed.settings));
    let (mut infos, mut layers, mut refusals) = (Vec::new(), vec![base], Vec::new());
    let blame = |problem: Problem, info: &ModInfo| problem.in_mod(&info.id).in_file(&info.source.file_name());
    // One that is left out may yet load, if the mod that it conflicts with is refused.
    for (info, files) in mods.filter(|(info, _)| !matches!(info.state, ModState::Disabled | ModState::Superseded)) {
        let (bytes, limit) = (bytes_of(files), game.limits.zip_bytes);
        if bytes > limit {
            let message = format!("it holds {}, past the limit of {}", show_bytes(bytes), show_bytes(limit));
            refusals.push(blame(Problem::new(ProblemCode::LimitExceeded, message), info));
        } else {
            infos.push(info);
            layers.push(lacking(files, |_| false));
        }
    }
    if layers.iter().all(Vec::is_empty) {
        return Ok(refusals);
    }
    let failures = match downloader.turn().await {
        Ok(turn) => turn
            .pieces(&layers, game.limits.download_wait)
            .await
            .into_iter()
            .map(|it| it.map(|error| error.to_string()))
            .collect(),
        Err(error) => Vec::from_iter(layers.iter().map(|pieces| pieces.first().map(|_| error.to_string()))),
    };
    let mut failures = failures.into_iter();
    if let Some(cause) = failures.next().flatten() {
        return Err(MissingBase::new(game, format!("{cause}; {TRY_AGAIN}")));
    }
    let refuse = |(info, cause): (_, Option<_>)| {
        Some(blame(Problem::new(ProblemCode::ModUnreadable, cause?).with_hint(TRY_AGAIN), info))
    };
    refusals.extend(infos.into_iter().zip(failures).filter_map(refuse));
    Ok(refusals)
}

fn bytes_of(files: &Files) -> u64 {
    files.all().iter().filter_map(|file| file.span()).map(|span| span.bytes.len() as u64).sum()
}

/// The pieces that come with the layer, and those of the files that are `needed` all the same.
fn lacking(files: &Files, needed: impl Fn(&str) -> bool) -> Vec<Arc<Piece>> {
    let (mut seen, mut lacking) = (HashSet::default(), Vec::new());
    for (file, span) in files.all().iter().filter_map(|file| Some((file, file.span()?))) {
        let is_wanted = !span.piece.has_arrived() && (!span.piece.is_on_demand || needed(&file.key));
        if is_wanted && seen.insert(Arc::as_ptr(&span.piece)) {
            lacking.push(span.piece.clone());
        }
    }
    lacking
}
