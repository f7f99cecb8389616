//! Where on disk a problem lies.

use std::fs;
use std::path::{Path, PathBuf};

use modatlas::internal::resolve;
use modatlas::{BASE, Game, ModInfo, ModState, Problem, Source, Stack};

/// Finds problems' files. Sorted problems come file by file, so it keeps the last one's lines.
pub struct Culprits<'a> {
    game: &'a Game,
    stack: &'a Stack,
    /// Paths start from here, where they can.
    start: PathBuf,
    last: Option<(PathBuf, Vec<String>)>,
    path: Option<PathBuf>,
}

impl<'a> Culprits<'a> {
    pub fn new(game: &'a Game, stack: &'a Stack, start: &Path) -> Self {
        Self { game, stack, start: resolve(start).unwrap_or_default(), last: None, path: None }
    }

    /// A file in a zip is given as if the zip were a folder.
    pub fn path(&self, problem: &Problem) -> Option<PathBuf> {
        let alone = self.copy_set_aside(problem);
        Some(self.path_in(alone.as_ref().unwrap_or(self.stack), problem, problem.file.as_ref()?))
    }

    /// Likewise of any file of a loaded layer.
    pub fn path_of_file(&self, id: &str, file: &str) -> Option<PathBuf> {
        self.listed_path(self.stack, id, file)
    }

    /// The folder or zip of the mod at fault.
    pub fn mod_path(&self, problem: &Problem) -> Option<PathBuf> {
        let is_its_cause = |info: &&ModInfo| is_left_out_for(info, problem);
        let copy = self.copies(problem).find(is_its_cause).or(self.copies(problem).next())?;
        Some(self.shortened(copy.source.path()?))
    }

    /// The path, and the text of the problem's line.
    pub fn path_and_line(&mut self, problem: &Problem) -> (Option<&Path>, Option<&str>) {
        self.path = self.path(problem);
        let (Some(path), Some(number)) = (&self.path, problem.line) else { return (self.path.as_deref(), None) };
        if self.last.as_ref().is_none_or(|(last, _)| last != path) {
            let text = self.text(problem).unwrap_or_default();
            self.last = Some((path.clone(), text.lines().map(str::to_owned).collect()));
        }
        let line = self.last.as_ref().and_then(|(_, lines)| lines.get((number as usize).checked_sub(1)?));
        (Some(path), line.map(String::as_str))
    }

    fn path_in(&self, stack: &Stack, problem: &Problem, file: &str) -> PathBuf {
        let Some(id) = &problem.mod_id else {
            return self.load_order(file).map_or_else(|| file.into(), |path| self.shortened(path));
        };
        if let Some(path) = self.listed_path(stack, id, file) {
            return path;
        }
        // A problem with a whole copy has that copy's name for its file.
        let mut roots = self.copies(problem).filter_map(|info| info.source.path());
        if let Some(root) = roots.find(|root| root.ends_with(file)) {
            return self.shortened(root);
        }
        // What a layer doesn't list, such as a link that leads out of it.
        let root = if id == BASE { self.game.base.path().map(|it| self.shortened(it)) } else { self.mod_path(problem) };
        let unlisted = root.map(|root| root.join(file));
        unlisted.filter(|path| self.start.join(path).symlink_metadata().is_ok()).unwrap_or_else(|| file.into())
    }

    fn listed_path(&self, stack: &Stack, id: &str, file: &str) -> Option<PathBuf> {
        let found = stack.file_in(id, file)?;
        let holder = found.disk_path()?;
        let is_zip = holder.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"));
        Some(if is_zip { self.shortened(&holder).join(found.wrapped_path()) } else { self.shortened(&holder) })
    }

    fn text(&self, problem: &Problem) -> Option<String> {
        let file = problem.file.as_ref()?;
        let Some(id) = &problem.mod_id else {
            return Some(fs::read_to_string(self.load_order(file)?).ok()?.trim_start_matches('\u{feff}').to_owned());
        };
        let alone = self.copy_set_aside(problem);
        alone.as_ref().unwrap_or(self.stack).file_in(id, file)?.read_text().ok()
    }

    fn load_order(&self, file: &str) -> Option<&Path> {
        self.game.load_order_path.as_deref().filter(|path| path.ends_with(file))
    }

    /// The copy that is used comes first.
    fn copies(&self, problem: &Problem) -> impl Iterator<Item = &'a ModInfo> {
        self.stack.mods().iter().filter(|info| problem.mod_id.as_ref() == Some(&info.id))
    }

    /// A stack of only the broken copy that `problem` is about, if the game reads another copy under that id.
    fn copy_set_aside(&self, problem: &Problem) -> Option<Stack> {
        let copy = self.copies(problem).skip(1).find(|info| is_left_out_for(info, problem))?;
        let empty_base = Source::files(BASE, [("", []); 0]);
        Stack::open(&Game::new(empty_base).with_mod(copy.source.clone())).ok()
    }

    fn shortened(&self, path: &Path) -> PathBuf {
        let whole = resolve(path).unwrap_or_else(|_| path.to_owned());
        match whole.strip_prefix(&self.start) {
            Ok(rest) if rest.as_os_str().is_empty() => ".".into(),
            Ok(rest) => rest.to_owned(),
            Err(_) => whole,
        }
    }
}

fn is_left_out_for(info: &ModInfo, problem: &Problem) -> bool {
    matches!(&info.state, ModState::LeftOut(cause) if **cause == *problem)
}
