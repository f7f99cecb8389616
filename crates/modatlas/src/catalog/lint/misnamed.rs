//! A mod's new names that look like overrides in the wrong folder, or with a slip in their spelling.

use std::collections::BTreeMap;
use std::ops::Bound;

use super::tally::{BaseNames, Tally};
use crate::catalog::inner::{CatalogInner, FileId, ImageKind};
use crate::common::layer_id::LayerId;
use crate::common::path::{file_name, folder_of};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;

/// A new name and its file, with the name that it may be meant for.
type Alike<'a> = (&'a str, FileId, &'a str);

pub(super) fn find<'a>(
    catalog: &'a CatalogInner,
    layer: LayerId,
    tally: &Tally<'a>,
    namesakes: &'a BaseNames<'a>,
) -> Vec<Problem> {
    let finder = MisnamedFinder { catalog, layer, namesakes };
    let (mut problems, mut unused) = (Vec::new(), tally.unused.clone());
    unused.retain(|&(name, file)| {
        let Some(sprite) = finder.animation_with_frame(name) else { return true };
        let message = format!("`{name}` replaces nothing: a sheet has made such images the frames of `{sprite}`");
        let label = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let hint =
            format!(r#"ship all its frames and define `"{sprite}": (pattern: "{label}*")`, or repaint the page"#);
        let warning = Problem::new(ProblemCode::MisplacedOverride, message).with_hint(hint);
        problems.push(catalog.blame(warning.for_sprite(name), file));
        false
    });
    let alike: Vec<_> = unused.iter().filter_map(|&(name, file)| Some((name, file, finder.elsewhere(name)?))).collect();
    if tally.overrides == 0 && alike.len() * 2 > tally.new {
        problems.push(finder.misplaced("it replaces nothing, but", &alike, &format!("its {} images", tally.new)));
        return problems;
    }
    // Otherwise one file in its place says nothing of the others, so each folder is looked at.
    let mut folders: BTreeMap<&str, (usize, Vec<Alike>)> = BTreeMap::new();
    unused
        .iter()
        .map(|(name, _)| name)
        .chain(&tally.by_chance)
        .for_each(|name| folders.entry(folder_of(name)).or_default().0 += 1);
    for &(name, file, meant) in alike.iter().filter(|(name, _, meant)| finder.is_plain_namesake(name, meant)) {
        folders.entry(folder_of(name)).or_default().1.push((name, file, meant));
    }
    folders.retain(|_, (count, alike)| alike.len() * 2 > *count);
    let misplaced = |(folder, (count, alike)): (&&str, &(usize, Vec<Alike>))| {
        let place = if folder.is_empty() { "outside any folder".to_owned() } else { format!("in `{folder}`") };
        finder.misplaced("some of its images replace nothing:", alike, &format!("the {count} {place}"))
    };
    problems.extend(folders.iter().map(misplaced));

    // In a mod of much new art, many names are a letter away from another.
    let is_pack = tally.new + tally.by_chance.len() <= (tally.overrides - tally.by_chance.len()).max(8);
    let mut comparisons = 20_000 + 64 * tally.images;
    for &(name, file) in unused.iter().filter(|(name, _)| !folders.contains_key(folder_of(name))) {
        let warning = finder.respelt(name, is_pack, &mut comparisons).map(|(code, meant)| {
            let problem = Problem::new(code, format!("`{name}` replaces nothing, and may be meant for `{meant}`"));
            catalog.blame(problem.with_hint("rename the file, unless it is a new sprite").for_sprite(name), file)
        });
        problems.extend(warning);
    }
    problems
}

struct MisnamedFinder<'a> {
    catalog: &'a CatalogInner,
    layer: LayerId,
    namesakes: &'a BaseNames<'a>,
}

impl<'a> MisnamedFinder<'a> {
    /// The name, if a layer that the mod knows has it and the mod doesn't replace it already.
    fn open(&self, name: &str) -> Option<&'a str> {
        let (name, images) = self.catalog.images.get_key_value(name)?;
        let lowest = images[0].file.layer();
        let is_replaced = images.binary_search_by_key(&self.layer, |image| image.file.layer()).is_ok();
        (self.catalog.is_known_to(self.layer, lowest) && !is_replaced).then_some(name)
    }

    /// The sprite that a packer made of images which were called like `name`.
    fn animation_with_frame(&self, name: &str) -> Option<&'a str> {
        let label = name.strip_suffix(|c: char| c.is_ascii_digit())?.trim_end_matches(|c: char| c.is_ascii_digit());
        let sprite = self.open(label.strip_suffix(['_', '-', ' ']).unwrap_or(label))?;
        let lowest = &self.catalog.images[sprite][0];
        let is_packed = matches!(&lowest.kind, ImageKind::Region(region, _) if region.has_numbered_frames);
        (is_packed && lowest.file.layer() < self.layer).then_some(sprite)
    }

    /// A name that differs only in its folders.
    fn elsewhere(&self, name: &str) -> Option<&'a str> {
        let mut without_folders = name.match_indices('/').map(|(at, _)| &name[at + 1..]);
        let shorter = without_folders.find_map(|shorter| self.open(shorter));
        shorter.or_else(|| {
            let others = self.namesakes.of(name).iter().take(64).filter_map(|other| self.open(other));
            let shared = |other: &str| name.rsplit('/').zip(other.rsplit('/')).take_while(|(a, b)| a == b).count();
            others.max_by_key(|other| (shared(other), is_slip(folder_of(name), folder_of(other))))
        })
    }

    /// Whether the likeness is no accident, as that of `dragon/idle` to `knight/idle` is.
    fn is_plain_namesake(&self, name: &str, meant: &str) -> bool {
        let (folder, other) = (folder_of(name), folder_of(meant));
        let is_sibling = folder.contains('/') && folder_of(folder) == folder_of(other);
        let is_new_folder = || !self.names_in(folder).take(64).any(|(_, layer)| !layer.is_mod());
        is_slip(folder, other)
            || name.ends_with(&format!("/{meant}")) && !is_sibling && is_new_folder()
            || self.namesakes.of(name).len() == 1 && !is_sibling && (folder.is_empty() || is_new_folder())
    }

    /// At any depth, each with its lowest layer.
    fn names_in(&self, folder: &str) -> impl Iterator<Item = (&'a str, LayerId)> + use<'a> {
        // `0` is the character after `/`.
        let (first, after) = (format!("{folder}/"), format!("{folder}0"));
        let within = match folder {
            "" => (Bound::Unbounded, Bound::Unbounded),
            _ => (Bound::Included(&*first), Bound::Excluded(&*after)),
        };
        self.catalog.images.range::<str, _>(within).map(|(name, images)| (&**name, images[0].file.layer()))
    }

    fn misplaced(&self, start: &str, alike: &[Alike], all: &str) -> Problem {
        let ((name, file, meant), count) = (alike[0], alike.len());
        let slip = format!("`{name}` may be meant for `{meant}`");
        let message = match count {
            1 => format!("{slip}, and replaces nothing where it is"),
            _ => format!("{start} {count} of {all} are called what others are: {slip}"),
        };
        let names = alike.iter().map(|(name, ..)| *name);
        self.catalog.blame(Problem::new(ProblemCode::MisplacedOverride, message).for_sprites(names), file)
    }

    /// A name that it is a slip for: surely, or where `is_pack` allows, by one letter.
    fn respelt(&self, name: &str, is_pack: bool, comparisons: &mut usize) -> Option<(ProblemCode, &'a str)> {
        let retyped = || [" ", "-", "_"].into_iter().map(|gap| name.replace([' ', '-', '_'], gap));
        let mut spellings = without_copy_mark(name).map(str::to_owned).into_iter().chain(retyped());
        if let Some(meant) = spellings.find_map(|other| self.open(&other)) {
            return Some((ProblemCode::MisplacedOverride, meant));
        }
        let beside = self.names_in(folder_of(name)).take(if is_pack { *comparisons } else { 0 });
        let beside = beside.inspect(|_| *comparisons -= 1).map(|(other, _)| other);
        let others = beside.chain(self.namesakes.of(name).iter().take(64).copied().filter(|_| is_pack));
        let meant = others.filter(|other| is_slip(name, other)).find_map(|other| self.open(other))?;
        (file_name(name).len() >= 4).then_some((ProblemCode::NameDoubtful, meant))
    }
}

/// Without what a file manager, a browser or a stray key adds to a name.
pub(super) fn without_copy_mark(name: &str) -> Option<&str> {
    let numbered =
        name.strip_suffix(')').and_then(|name| name.rsplit_once('(')).filter(|(_, copy)| copy.parse::<u32>().is_ok());
    let rest = numbered.map_or(name, |(rest, _)| rest).trim_end();
    let rest = [" - copy", " copy", "@2x", "@4x", "."].iter().find_map(|mark| rest.strip_suffix(mark)).unwrap_or(rest);
    (rest != name).then_some(rest)
}

/// Whether one letter is wrong, missing, added or swapped, in a word that is no direction and no number.
fn is_slip(typed: &str, meant: &str) -> bool {
    if typed.len().abs_diff(meant.len()) > 1 {
        return false;
    }
    let (typed, meant) = (typed.as_bytes(), meant.as_bytes());
    let start = typed.iter().zip(meant).take_while(|(a, b)| a == b).count();
    let end = typed[start..].iter().rev().zip(meant[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let (wrong, right) = (&typed[start..typed.len() - end], &meant[start..meant.len() - end]);
    let is_one_step =
        wrong.len().max(right.len()) == 1 || matches!((wrong, right), ([a, b], [c, d]) if a == d && b == c);
    let letters = |text: &mut dyn Iterator<Item = &u8>| text.take_while(|byte| byte.is_ascii_alphabetic()).count();
    let word = letters(&mut meant[..start].iter().rev()) + letters(&mut meant[start..].iter());
    is_one_step && wrong.iter().chain(right).all(u8::is_ascii_alphabetic) && word >= 4
}
