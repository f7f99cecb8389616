//! What a frame's name says of where it came from.
//!
//! By default that is `{title} ({layer}) #{tag} {frame}.{extension}`, less what wasn't split. Artists also type formats
//! of their own, in which only the names of the listed tags and layers can be recognized.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::meta::ExportMeta;
use crate::common::name::normalize;
use crate::common::path::{is_aseprite_file, stem, strip_image_extension};
use crate::format::sheet::aseprite::tag::Tag;
use crate::format::sheet::contents::{is_separator, split_digits};
use crate::format::sheet::region::Region;

#[derive(Clone, Default)]
pub(super) struct Label {
    pub title: String,
    pub layer: Option<String>,
    pub tag: Option<String>,
    pub number: Option<usize>,
    /// Whether it ends as the default format does, whose numbers count from 0.
    pub is_usual: bool,
    /// Whether it ends in Aseprite's extension, so that its title is a file's.
    pub names_a_file: bool,
}

/// One entry of `frames`.
pub(super) struct Sample {
    pub label: Label,
    /// `None` if it is wrong, which has been reported.
    pub region: Option<Region>,
    pub duration_ms: Option<f32>,
}

pub(super) fn read_all(names: &[&str], meta: &ExportMeta, is_grid: bool) -> Vec<Label> {
    // `--tagname-format` puts the file's title before a tag in the list, but not in the frames' names.
    let untitled = meta.tags.iter().filter_map(|tag| Some((tag.name.split_once('/')?.1, tag.frames.len())));
    let lengths: HashMap<_, _> = untitled.chain(meta.tags.iter().map(|tag| (&*tag.name, tag.frames.len()))).collect();
    let tags: HashSet<_> = lengths.keys().copied().collect();
    let layers: HashSet<_> = meta.layers.iter().map(|layer| &*layer.name).collect();
    let mut labels = read_in_order(names, &tags, &lengths);

    // Numbers that only rise are those of one timeline, whatever else the names hold.
    let rises = |pair: &[Label]| pair[0].number.is_some() && (pair[0].number < pair[1].number || is_grid);
    let has_one_title = labels.iter().all(|label| label.title == labels[0].title);
    let has_own_format = |label: &&mut Label| label.tag.is_none() && !label.is_usual;
    if has_one_title {
        // One tag's frames, under a name such as `imp_walk_0`.
        let tag = find_words(&labels[0].title, &tags).map(|found| labels[0].title[found].to_owned());
        let is_exported =
            |name: &String| meta.tags.iter().any(|tag| tag.name == *name && tag.frames.len() == names.len());
        let tag = tag.filter(is_exported).filter(|_| meta.tags.iter().any(|tag| tag.frames.end > names.len()));
        labels.iter_mut().filter(has_own_format).for_each(|label| label.tag.clone_from(&tag));
    } else if labels.windows(2).all(rises) && !is_grid && !labels.iter().any(|label| label.title.ends_with(')')) {
        labels.iter_mut().for_each(|label| label.title.clear());
    } else {
        // What all names start with is the file's title, even if a tag is called so too.
        let shared = shared_words(&labels);
        for label in &mut labels {
            label.layer = take_layer(&mut label.title, &layers);
            if label.tag.is_none() && !label.is_usual {
                label.tag = take_words(&mut label.title, shared, &tags);
                label.layer = label.layer.take().or_else(|| take_words(&mut label.title, shared, &layers));
            }
            label.title = label.title.trim_matches(|c| is_separator(c) && !"()[]".contains(c)).to_owned();
        }
    }
    labels
}

/// The tags that the frames name, for an export that doesn't list them.
pub(super) fn unlisted_tags(labels: &[Label]) -> Vec<Tag> {
    let names: BTreeSet<_> = labels.iter().filter_map(|label| label.tag.clone()).collect();
    names.into_iter().map(|name| Tag { name, ..Tag::default() }).collect()
}

/// Digits at the end of a name may be its frame's number, or end its tag or title. Its neighbours tell which.
fn read_in_order(names: &[&str], tags: &HashSet<&str>, lengths: &HashMap<&str, usize>) -> Vec<Label> {
    let names: Vec<_> = names.iter().map(|name| normalize(name)).collect();
    let length = |label: &Label| {
        let tag = label.tag.as_deref().or_else(|| Some(&label.title[find_words(&label.title, tags)?]));
        tag.and_then(|tag| lengths.get(tag).copied()).unwrap_or(0)
    };
    let (mut labels, mut run) = (Vec::<Label>::new(), 0);
    for name in &names {
        let (as_tag, as_number) = (read(name, tags, true), read(name, tags, false));
        let follows = |label: &Label| {
            labels.last().is_some_and(|last| {
                (&last.title, &last.tag) == (&label.title, &label.tag) && last.number < label.number
            })
        };
        // `attack 2` is the third frame of `attack` if that needs one, or if `attack 2` has several frames.
        let has_room =
            as_number.number.is_some_and(|number| number < length(&as_number) + usize::from(!as_number.is_usual));
        let is_needed = follows(&as_number) && run < length(&as_number) || length(&as_tag) > 1;
        let is_number = as_tag.number.is_none() && as_number.is_usual >= as_tag.is_usual;
        let label = if is_number && has_room && is_needed { as_number } else { as_tag };
        run = if follows(&label) { run + 1 } else { 1 };
        labels.push(label);
    }
    // Beside default names, `tree1.aseprite` is a file of one frame.
    if labels.iter().any(|label| label.is_usual) {
        for (label, name) in labels
            .iter_mut()
            .zip(&names)
            .filter(|(label, _)| label.names_a_file && !label.is_usual && label.tag.is_none())
        {
            *label = Label { title: stem(name).to_owned(), is_usual: true, names_a_file: true, ..Label::default() };
        }
    }
    labels
}

/// Reads the parts that the default format has at its end.
fn read(name: &str, tags: &HashSet<&str>, prefers_tag: bool) -> Label {
    let names_a_file = is_aseprite_file(name);
    let has_extension = names_a_file || strip_image_extension(name).is_some();
    let text = if has_extension { stem(name) } else { name };
    // Digits at the end are the frame's number, but for those of a tag such as `attack2`.
    let (letters, digits) = split_digits(text);
    let ends_in_tag = |end: &usize| {
        let head = &text[..*end];
        let tag = head.rsplit_once('#').map(|(_, tag)| tag).or_else(|| {
            let found = find_words(head, tags).filter(|found| found.end == head.len() && !has_extension)?;
            Some(&head[found])
        });
        prefers_tag && tag.is_some_and(|tag| tags.contains(tag))
    };
    let end = (letters.len() + 1..text.len() + 1).take(8).rev().find(ends_in_tag).unwrap_or(letters.len());
    let (head, digits) = (&text[..end], &digits[end - letters.len()..]);
    let is_usual = has_extension && (digits.is_empty() || head.ends_with(' '));
    let head = if digits.is_empty() { head } else { head.strip_suffix([' ', '_', '-']).unwrap_or(head) };
    // The title and the tag may each hold a `#`.
    let mut splits = head.match_indices('#').take(8).map(|(at, _)| (head[..at].trim_end(), &head[at + 1..]));
    let is_known = |(title, tag): &(&str, &str)| {
        tags.contains(tag) || tags.is_empty() && is_usual && !title.is_empty() && is_balanced(title)
    };
    let (title, tag) =
        splits.find(is_known).map_or((head.trim_end_matches(['#', ' ']), None), |(title, tag)| (title, Some(tag)));
    Label {
        title: title.to_owned(),
        layer: None,
        tag: tag.filter(|tag| !tag.is_empty()).map(str::to_owned),
        number: digits.parse::<u32>().ok().map(|number| number as usize),
        is_usual,
        names_a_file,
    }
}

/// Takes ` (layer)` off the end of a title. If the layers are listed, it must be one of them.
fn take_layer(title: &mut String, listed: &HashSet<&str>) -> Option<String> {
    let inside = title.strip_suffix(')')?;
    let mut splits = inside.rmatch_indices(" (").take(8).map(|(at, _)| (at, &inside[at + 2..]));
    let (at, layer) =
        splits.find(|(_, layer)| if listed.is_empty() { is_balanced(layer) } else { listed.contains(layer) })?;
    let layer = layer.to_owned();
    title.truncate(at);
    Some(layer)
}

fn is_balanced(text: &str) -> bool {
    text.matches('(').count() == text.matches(')').count()
}

/// The length of the whole words that all titles start with.
fn shared_words(labels: &[Label]) -> usize {
    let first = &labels[0].title;
    let shared = |label: &Label| first.bytes().zip(label.title.bytes()).take_while(|(a, b)| a == b).count();
    let length = first.floor_char_boundary(labels.iter().map(shared).min().unwrap_or(0));
    first[..length].rfind(is_separator).map_or(0, |at| at + 1)
}

/// Takes one of `names` out of a title, preferably from after its first `shared` bytes.
fn take_words(title: &mut String, shared: usize, names: &HashSet<&str>) -> Option<String> {
    let later = title.get(shared..).and_then(|rest| find_words(rest, names));
    let found = later.map(|found| found.start + shared..found.end + shared).or_else(|| find_words(title, names))?;
    Some(title.drain(found).collect())
}

/// The longest run of whole words that is one of `names`, and no mere number.
fn find_words(text: &str, names: &HashSet<&str>) -> Option<Range<usize>> {
    /// Each pair of them is tried.
    const MOST_WORDS: usize = 12;
    if names.is_empty() || text.len() > 256 {
        return None;
    }
    let gaps = || text.match_indices(is_separator).map(|(at, _)| at).take(MOST_WORDS);
    let starts = [0].into_iter().chain(gaps().map(|at| at + 1));
    let runs =
        starts.flat_map(|start| gaps().chain([text.len()]).filter(move |&end| end > start).map(move |end| start..end));
    let is_name =
        |run: &Range<usize>| names.contains(&text[run.clone()]) && !split_digits(&text[run.clone()]).0.is_empty();
    runs.filter(is_name).max_by_key(|run| run.len())
}
