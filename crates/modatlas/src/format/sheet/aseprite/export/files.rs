//! Several files in one sheet. Their tags come in one list, each counting from its own file's first frame.

use foldhash::HashMap;

use super::label::Sample;
use super::layers::{Places, Stacked};
use crate::common::text::list_some;
use crate::format::sheet::aseprite::tag::Tag;
use crate::format::sheet::contents::{Sheet, is_separator};

/// A file's title, and its samples.
pub(super) type Titled<'a> = (&'a str, Vec<&'a Sample>);

pub(super) fn by_title(samples: &[Sample]) -> Vec<Titled<'_>> {
    let (mut titles, mut files) = (Places::default(), Vec::<Titled>::new());
    for sample in samples {
        match files.get_mut(titles.of(&sample.label.title)) {
            Some((_, samples)) => samples.push(sample),
            None => files.push((&sample.label.title, vec![sample])),
        }
    }
    // A title that comes back is no file's, and the frames must keep their order.
    let runs = samples.chunk_by(|a, b| a.label.title == b.label.title).count();
    if runs == files.len() { files } else { vec![("", samples.iter().collect())] }
}

/// Each file's tags, or `None` if they are taken to count the frames of the whole sheet.
pub(super) fn share_tags(
    titled: &[Titled],
    files: &[Stacked],
    tags: &[Tag],
    sheet: &mut Sheet,
) -> Option<Vec<Vec<Tag>>> {
    const REMEDY: &str = "export with `--tagname-format {title}/{tag}`, or one file at a time";
    let labels = || titled.iter().flat_map(|(_, samples)| samples).map(|sample| &sample.label);
    let titles = || list_some(titled.iter().map(|(title, _)| title));
    let is_listed = |name: &String| tags.iter().any(|tag| tag.name == *name);
    let has_titled_tags =
        files.len() > 1 || labels().find_map(|label| label.tag.as_ref()).is_some_and(|tag| !is_listed(tag));
    if let Some(shared) = by_name(titled, tags).filter(|_| has_titled_tags && !tags.is_empty()) {
        return Some(shared);
    }
    if files.len() == 1 {
        return Some(vec![tags.to_vec()]);
    }
    if !labels().all(|label| label.names_a_file || label.is_usual) && !labels().any(|label| label.tag.is_some()) {
        if titled.iter().any(|(_, samples)| samples.len() > 1) {
            sheet.doubt(
                format!("its frames are read as one animation, since it doesn't say what {} are", titles()),
                "turn `Tags` and `Layers` on under `Meta`, or leave `Item Filename` as it was",
            );
        }
        return None;
    }
    if tags.is_empty() {
        return Some(vec![Vec::new(); files.len()]);
    }

    // A file's tags are sorted, so the next file's begin where the order breaks.
    let runs: Vec<_> = tags.chunk_by(|a, b| a.frames.start < b.frames.start).collect();
    let lengths = || files.iter().map(|file| file.labels().len());
    let ends = || runs.iter().map(|run| run.iter().map(|tag| tag.frames.end).max().unwrap_or(0));
    if labels().any(|label| label.tag.is_some()) {
        // The frames name their tags, and the list only says how those play.
        let named: HashMap<_, _> = tags.iter().rev().map(|tag| (&*tag.name, tag)).collect();
        let of_file = |(_, samples): &Titled| {
            let names =
                samples.chunk_by(|a, b| a.label.tag == b.label.tag).filter_map(|run| run[0].label.tag.as_deref());
            names.filter_map(|name| Some(Tag::clone(named.get(name)?))).collect()
        };
        let in_order = (runs.len() == files.len()).then(|| runs.iter().map(|run| run.to_vec()).collect());
        return in_order.or_else(|| Some(titled.iter().map(of_file).collect()));
    }
    let fits = runs.len() == files.len() && ends().zip(lengths()).all(|(end, length)| end <= length);
    if !(fits && ends().eq(lengths())) && (fits || lengths().any(|length| length > 1)) {
        let guess = if fits { "they are shared out in their order" } else { "they count the frames of all" };
        sheet.doubt(format!("it holds {}, and doesn't say whose its tags are, so {guess}", titles()), REMEDY);
    }
    fits.then(|| runs.iter().map(|run| run.to_vec()).collect())
}

/// Where each tag's name starts with its file's title.
fn by_name(titled: &[Titled], tags: &[Tag]) -> Option<Vec<Vec<Tag>>> {
    let files: HashMap<_, _> = titled.iter().enumerate().map(|(number, (title, _))| (*title, number)).collect();
    let mut shared = vec![Vec::new(); titled.len()];
    for tag in tags {
        let mut gaps = tag.name.rmatch_indices(is_separator).take(12).map(|(at, _)| at);
        let (file, at) = gaps.find_map(|at| Some((*files.get(&tag.name[..at])?, at)))?;
        shared[file].push(Tag { name: tag.name[at + 1..].to_owned(), ..tag.clone() });
    }
    Some(shared)
}
