//! Downloading the layers that a stack needs, where they are in a bundle.

use std::sync::Arc;

use foldhash::HashSet;

use super::base::MissingBase;
use super::files::Files;
use super::files::piece::Piece;
use super::game::Game;
use super::mods::{ModInfo, ModState};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::text::show_bytes;

/// Returns a refusal for each mod that didn't arrive whole. The next build tries it again.
pub(super) async fn fetch<'a>(
    game: &Game,
    base: &Files,
    mods: impl Iterator<Item = (&'a ModInfo, &'a Files)>,
) -> Result<Vec<Problem>, MissingBase> {
    let Some(downloader) = game.package.as_ref().and_then(|package| package.downloader()) else {
        return Ok(Vec::new());
    };
    let (mut infos, mut layers, mut refusals) = (Vec::new(), vec![lacking(base)], Vec::new());
    let blame = |problem: Problem, info: &ModInfo| problem.in_mod(&info.id).in_file(&info.source.file_name());
    // One that is left out may yet load, if the mod that it conflicts with is refused.
    for (info, files) in mods.filter(|(info, _)| !matches!(info.state, ModState::Disabled | ModState::Superseded)) {
        let (bytes, limit) = (bytes_of(files), game.limits.zip_bytes);
        if bytes > limit {
            let message = format!("it holds {}, past the limit of {}", show_bytes(bytes), show_bytes(limit));
            refusals.push(blame(Problem::new(ProblemCode::LimitExceeded, message), info));
        } else {
            infos.push(info);
            layers.push(lacking(files));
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
        return Err(MissingBase::new(game, cause));
    }
    let hint = "check the connection, and reload the page: the game may have been updated";
    let refuse = |(info, cause): (_, Option<_>)| {
        Some(blame(Problem::new(ProblemCode::ModUnreadable, cause?).with_hint(hint), info))
    };
    refusals.extend(infos.into_iter().zip(failures).filter_map(refuse));
    Ok(refusals)
}

fn bytes_of(files: &Files) -> u64 {
    files.all().iter().filter_map(|file| file.span()).map(|span| span.bytes.len() as u64).sum()
}

fn lacking(files: &Files) -> Vec<Arc<Piece>> {
    let pieces = files.all().iter().filter_map(|file| file.span()).map(|span| &span.piece);
    let (mut seen, mut lacking) = (HashSet::default(), Vec::new());
    lacking.extend(pieces.filter(|piece| !piece.has_arrived() && seen.insert(Arc::as_ptr(piece))).cloned());
    lacking
}
