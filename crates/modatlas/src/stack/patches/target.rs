//! Settling one file: which layer's copy counts, and what the patches above that make of it.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::gather::{Gathered, PatchFile};
use super::layers::Layers;
use super::remarks::{Subject, author_of};
use crate::common::layer_id::LayerId;
use crate::common::name::Speller;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::text::decode_verbatim;
use crate::patch::batch::{Allowance, Batch, Place};
use crate::patch::log::Log;
use crate::patch::parse::parse;
use crate::patch::run::{Check, Run};
use crate::patch::scalar::Dialect;
use crate::patch::step::{self, Step};
use crate::patch::tree::{Author, Tree};
use crate::platform::pace::pause_before;
use crate::stack::file_check::{FileCheck, Mismatch, Syntax};
use crate::stack::files::file::File;
use crate::stack::layer::Layer;
use crate::stack::layer_file::LayerFile;

/// One patch's steps for one file.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub source: &'a PatchFile<'a>,
    pub target: &'a step::Target,
    /// How many files its mod patches, which share its limits.
    pub file_count: u64,
}

impl<'a> Entry<'a> {
    pub fn steps(self) -> &'a [Step] {
        &self.source.patch.steps[self.target.steps.clone()]
    }

    fn author(self) -> Author {
        author_of(self.source.layer)
    }

    fn blame(self, problem: Problem, line: u32) -> Problem {
        self.source.layer.blame(problem, self.source.file).at_line(line)
    }
}

pub(super) struct Target<'a> {
    pub stack: Layers<'a>,
    pub key: &'a str,
    /// Both are in load order.
    pub copies: Vec<(&'a Layer, &'a File)>,
    pub entries: Vec<Entry<'a>>,
}

/// The files that a patch names, and those that the game checks and a mod has. They are sorted.
pub(super) fn targets<'a>(gathered: &'a Gathered, stack: Layers<'a>) -> Vec<Target<'a>> {
    let keys = |it: &'a PatchFile| it.keys.iter().flatten().map(|key| (it.layer.owner(), &**key));
    let mut file_counts: HashMap<_, u64> = HashMap::default();
    HashSet::from_iter(gathered.patches.iter().flat_map(keys))
        .into_iter()
        .for_each(|(owner, _)| *file_counts.entry(owner).or_default() += 1);
    let mut entries: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for source in &gathered.patches {
        for (target, key) in source.patch.targets.iter().zip(&source.keys) {
            let Some(key) = key else { continue };
            entries.entry(key).or_default().push(Entry {
                source,
                target,
                file_count: file_counts[&source.layer.owner()],
            });
        }
    }
    for check in &stack.game.checks {
        let above_base = stack.layers.iter().skip(1).flat_map(|layer| layer.files.all());
        for file in above_base.filter(|file| check.paths.matches(&file.key) && stack.may_be_patched(&file.key)) {
            entries.entry(&file.key).or_default();
        }
    }
    entries.into_iter().map(|(key, entries)| Target::new(stack, key, entries)).collect()
}

pub(crate) struct PatchedFile {
    /// Whose copy counts. `None` if only mods have it, and the game can read none of theirs.
    pub layer: Option<LayerId>,
    /// `None` if that copy is read as it is.
    pub text: Option<String>,
}

pub(super) struct Outcome {
    pub file: PatchedFile,
    pub problems: Vec<Problem>,
    /// The first entry that lies above the copy which counts. The log's batches start there.
    pub first_entry: usize,
    pub log: Log,
}

/// A copy's text.
struct Content {
    text: String,
    /// Whether its bytes are more than that, as with a byte-order mark, which the game's parser may not take.
    was_decoded: bool,
}

impl<'a> Target<'a> {
    pub fn new(stack: Layers<'a>, key: &'a str, entries: Vec<Entry<'a>>) -> Self {
        let copies = stack.layers.iter().filter_map(|layer| Some((layer, layer.files.get(key)?))).collect();
        Self { stack, key, copies, entries }
    }

    /// For one that has no copies.
    pub fn why_missing(&self, speller: &Speller) -> impl Iterator<Item = Problem> {
        let nearest = speller.suggest(self.key, self.stack.installed.base.all().iter().map(|file| &*file.key));
        self.entries.iter().map(move |entry| {
            let problem = Problem::new(ProblemCode::PatchUnmatched, format!("there is no file `{}`", entry.target.path));
            let hint = "a path starts in the game's assets; a patch for another mod's file belongs in a part that is `with` that mod";
            entry.blame(problem.with_hint(hint).suggesting(nearest), entry.target.line)
        })
    }

    /// The highest copy that can be used counts. If none can, and no check is against it, the highest is left as it is.
    pub async fn settle(&self, logs_changes: bool) -> Outcome {
        let checks: Vec<_> = self.stack.game.checks.iter().filter(|check| check.paths.matches(self.key)).collect();
        let (top, mut problems) = (self.copies[self.copies.len() - 1].0, Vec::new());
        let (mut outcome, may_vanish) = (None, !checks.is_empty() && self.copies[0].0.place.is_mod());
        if !checks.is_empty() || !self.entries.is_empty() {
            let syntaxes = self.syntaxes(&checks, &mut problems).await;
            let read = |text: &str| match syntaxes {
                Some(syntaxes) => {
                    read_by(&checks, text, syntaxes.unwrap_or(Syntax::all_for(Dialect::of(self.key, text)))).map(drop)
                }
                None => Ok(()),
            };
            let mut refusals = Vec::new();
            for &(layer, file) in self.copies.iter().rev() {
                match self.start_from(layer, file, syntaxes.map(|_| &read as _), logs_changes).await {
                    Ok(settled) => _ = outcome.insert(settled),
                    Err(problem) => refusals.push(layer.blame(*problem, file)),
                }
                if outcome.is_some() {
                    break;
                }
            }
            match (&outcome, refusals.first()) {
                (None, Some(why)) if !self.entries.is_empty() && !may_vanish => {
                    problems.extend(self.why_unpatched(why))
                }
                _ => problems.extend(refusals),
            }
        }
        let as_it_is = || Outcome {
            file: PatchedFile { layer: Some(top.place).filter(|_| !may_vanish), text: None },
            problems: Vec::new(),
            first_entry: self.entries.len(),
            log: Log::default(),
        };
        let mut outcome = outcome.unwrap_or_else(as_it_is);
        outcome.problems.extend(problems);
        outcome
    }

    /// How the game parses it, as its own copy shows: `Some(None)` if it has none. `None` if no check can be made.
    async fn syntaxes(&self, checks: &[&FileCheck], problems: &mut Vec<Problem>) -> Option<Option<&'static [Syntax]>> {
        let (layer, file) = self.copies[0];
        if checks.is_empty() || layer.place.is_mod() {
            return (!checks.is_empty()).then_some(None);
        }
        let text = self.content(layer, file).await.ok()?.text;
        let all = Syntax::all_for(Dialect::of(self.key, &text));
        pause_before(40 * text.len() as u64).await;
        let syntax =
            read_by(checks, &text, all).map_err(|mismatch| problems.push(layer.blame(unreadable(mismatch), file)));
        Some(Some(std::slice::from_ref(syntax.ok()?)))
    }

    async fn content(&self, layer: &Layer, file: &File) -> Result<Content, Box<Problem>> {
        let copy = LayerFile::new(layer, file, self.stack.game);
        copy.download().await?;
        let bytes = copy.read_up_to(self.stack.game.limits.text_bytes)?;
        pause_before(20 * bytes.len() as u64).await;
        match decode_verbatim(&bytes) {
            (text, false) => Ok(Content { was_decoded: text.as_bytes() != bytes, text: text.into_owned() }),
            (_, true) => Err(Problem::new(ProblemCode::FileUnreadable, "it is not UTF-8 text")
                .with_hint("save it as UTF-8")
                .into()),
        }
    }

    fn parse(&self, text: String) -> Result<Tree, Box<Problem>> {
        let dialect = Dialect::of(self.key, &text);
        parse(text, dialect, self.stack.game.limits.entries.saturating_mul(8)).map_err(|unparsed| {
            let problem =
                Problem::new(ProblemCode::FileUnreadable, format!("it is neither RON nor JSON: {}", unparsed.cause));
            problem.with_hint("correct the file").at_line(unparsed.line).into()
        })
    }

    /// Applies the patches that lie above this copy, unless the copy itself can't be used.
    async fn start_from(
        &self,
        layer: &Layer,
        file: &File,
        read: Option<&dyn Fn(&str) -> Result<(), Mismatch>>,
        logs_changes: bool,
    ) -> Result<Outcome, Box<Problem>> {
        let Content { text, was_decoded } = self.content(layer, file).await?;
        // The game's own has been read already.
        if let Some(read) = read.filter(|_| layer.place != self.copies[0].0.place || layer.place.is_mod()) {
            read(&text).map_err(unreadable)?;
        }
        let first_entry = self.entries.partition_point(|entry| entry.source.layer.place < layer.place);
        let (lost, entries) = self.entries.split_at(first_entry);
        let (mut patched, mut log) = (None, Log::default());
        if !entries.is_empty() || read.is_none() {
            let tree = self.parse(text.clone())?;
            let (batches, original) = (self.batches(entries, &tree), || self.original());
            let mut check =
                read.map(|read| move |text: &str| read(text).map_err(|mismatch| mismatch.with_its_line(text)));
            let check = check.as_mut().map(|check| check as Check);
            let applied = Run { batches: &batches, original: &original, check, logs_changes }.apply(tree).await;
            (patched, log) = applied.map_err(|cause| unreadable(Mismatch { line: 0, cause }))?;
        }
        let mut problems = self.explain(&log, entries, layer);
        problems.extend(lost.iter().filter_map(|entry| self.why_lost(*entry, layer, file)));
        let file = PatchedFile { layer: Some(layer.place), text: patched.or(was_decoded.then_some(text)) };
        Ok(Outcome { file, problems, first_entry, log })
    }

    /// The lowest copy, which has arrived if any has been patched.
    fn original(&self) -> Option<Tree> {
        let (layer, file) = self.copies[0];
        self.parse(LayerFile::new(layer, file, self.stack.game).read_text().ok()?).ok()
    }

    fn batches(&self, entries: &[Entry<'a>], tree: &Tree) -> Vec<Batch<'a>> {
        let mut own_bytes: HashMap<Author, u64> = HashMap::default();
        for entry in entries {
            *own_bytes.entry(entry.author()).or_default() += entry.target.bytes as u64;
        }
        let limits = &self.stack.game.limits;
        let batch = |entry: &Entry<'a>| {
            let share =
                Allowance { work: limits.work / entry.file_count, bytes: limits.text_bytes / 4 / entry.file_count };
            let allowance = share.at_least_for(tree, own_bytes[&entry.author()]);
            Batch { patch: &entry.source.patch, steps: entry.steps(), author: entry.author(), allowance }
        };
        entries.iter().map(batch).collect()
    }

    /// `writer` is the layer whose copy the `entries` were applied to.
    fn explain(&self, log: &Log, entries: &[Entry<'a>], writer: &Layer) -> Vec<Problem> {
        let name = &format!("`{}`", self.copies[0].0.files.spelling(self.copies[0].1));
        let problems =
            Subject { layers: self.stack.layers, name, writer }.explain(log, |batch| entries[batch].source.layer);
        let blame =
            |((batch, step), problem): (Place, _)| entries[batch].blame(problem, entries[batch].steps()[step].line);
        problems.into_iter().map(blame).collect()
    }

    /// For an entry that lies below the copy which counts.
    fn why_lost(&self, entry: Entry, layer: &Layer, file: &File) -> Option<Problem> {
        let (own, path) = (entry.source.layer, &entry.target.path);
        if self.copies[0].0.place > own.place {
            let problem = Problem::new(
                ProblemCode::PatchUnmatched,
                format!("`{path}` is a file of `{}`, which loads later", self.copies[0].0.id),
            );
            return Some(
                entry.blame(
                    problem.with_hint("name that mod under `requires` or `after` in mod.ron"),
                    entry.target.line,
                ),
            );
        }
        let message =
            format!("`{}` patches `{path}`, but `{}` loads later and replaces the whole file", own.id, layer.id);
        layer.is_rival_of(own).then(|| layer.blame(Problem::new(ProblemCode::OverrideConflict, message), file))
    }

    fn why_unpatched(&self, why: &Problem) -> impl Iterator<Item = Problem> {
        let line = why.line.map(|line| format!(" (line {line})")).unwrap_or_default();
        self.entries.iter().map(move |entry| {
            let message = format!("`{}` can't be patched, since {}{line}", entry.target.path, why.message);
            entry.blame(
                Problem::new(ProblemCode::PatchInvalid, message).with_hint("ship the whole file instead"),
                entry.target.line,
            )
        })
    }
}

/// The first of the `syntaxes` in which all `checks` pass, or else why the last fails.
fn read_by(checks: &[&FileCheck], text: &str, syntaxes: &'static [Syntax]) -> Result<&'static Syntax, Mismatch> {
    let read =
        |syntax: &'static Syntax| checks.iter().try_for_each(|check| (check.read)(text, *syntax)).map(|()| syntax);
    syntaxes[1..].iter().fold(read(&syntaxes[0]), |earlier, syntax| earlier.or_else(|_| read(syntax)))
}

fn unreadable(Mismatch { line, cause }: Mismatch) -> Problem {
    let problem = Problem::new(ProblemCode::DataMismatch, format!("the game can't read it: {cause}"));
    Problem { line: Some(line).filter(|&line| line > 0), ..problem }
}
