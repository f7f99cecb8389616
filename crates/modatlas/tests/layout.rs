//! The rules of `docs/architecture.md`, checked on the workspace's source.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use syn::visit::{self, Visit};
use syn::{Item, UseTree};

/// A module's path below its crate's root.
type Module = Vec<String>;

struct SourceFile {
    text: String,
    syntax: syn::File,
}

fn sources(folder: &str) -> BTreeMap<Module, SourceFile> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder).join("src");
    let paths = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let read = |path: std::path::PathBuf| {
        let parts = path.strip_prefix(&root).unwrap().with_extension("");
        let module: Module = parts.iter().map(|part| part.to_str().unwrap().to_owned()).collect();
        let text = fs::read_to_string(&path).unwrap();
        let is_root = module == ["lib"] || module == ["main"];
        (if is_root { Module::new() } else { module }, SourceFile { syntax: syn::parse_file(&text).unwrap(), text })
    };
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).map(read).collect()
}

/// Every path that a file spells out, but for those in its tests.
#[derive(Default)]
struct Paths(Vec<Vec<String>>);

impl Paths {
    fn add_tree(&mut self, before: Vec<String>, tree: &UseTree) {
        let with = |name: &syn::Ident| [before.clone(), vec![name.to_string()]].concat();
        match tree {
            UseTree::Path(path) => self.add_tree(with(&path.ident), &path.tree),
            UseTree::Name(name) => self.0.push(with(&name.ident)),
            UseTree::Rename(rename) => self.0.push(with(&rename.ident)),
            UseTree::Glob(_) => self.0.push(before),
            UseTree::Group(group) => group.items.iter().for_each(|tree| self.add_tree(before.clone(), tree)),
        }
    }
}

impl Visit<'_> for Paths {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_tree(Vec::new(), &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.0.extend((path.segments.len() > 1).then(|| path.segments.iter().map(|it| it.ident.to_string()).collect()));
        visit::visit_path(self, path);
    }

    fn visit_item_mod(&mut self, _: &syn::ItemMod) {}
}

/// Pairs of a file, and another of its crate that it takes something from.
fn imports(files: &BTreeMap<Module, SourceFile>) -> BTreeSet<(&Module, &Module)> {
    let mut found = BTreeSet::new();
    for (module, file) in files {
        let mut paths = Paths::default();
        paths.visit_file(&file.syntax);
        for path in paths.0 {
            let mut target = module.clone();
            for part in &path {
                match part.as_str() {
                    "crate" => target.clear(),
                    "super" => _ = target.pop(),
                    "self" => {}
                    _ if files.contains_key(&[&target[..], std::slice::from_ref(part)].concat()) => {
                        target.push(part.clone())
                    }
                    _ => break,
                }
            }
            found
                .extend(files.get_key_value(&target).filter(|_| target != *module).map(|(target, _)| (module, target)));
        }
    }
    found
}

fn circles<'a>(edges: impl IntoIterator<Item = (&'a [String], &'a [String])>) -> Vec<Vec<String>> {
    let graph: DiGraphMap<_, (), std::hash::RandomState> = edges.into_iter().collect();
    let circles = kosaraju_scc(&graph).into_iter().filter(|component| component.len() > 1);
    circles.map(|modules| modules.iter().map(|module| module.join("::")).collect()).collect()
}

#[test]
fn no_files_and_no_folders_import_each_other_in_a_circle() {
    for folder in ["modatlas", "bevy_modatlas", "cli", "demo"] {
        let files = sources(folder);
        let imports = imports(&files);
        assert!(imports.len() > files.len(), "the imports of {folder} were not found");
        // Where two paths part, it is also those two siblings that import each other.
        let siblings = imports.iter().filter_map(|(from, to)| {
            let parting = from.iter().zip(*to).position(|(from, to)| from != to)?;
            Some((&from[..=parting], &to[..=parting]))
        });
        assert_eq!(circles(siblings), [[""; 0]; 0], "folders of {folder}");
        assert_eq!(circles(imports.iter().map(|(from, to)| (&from[..], &to[..]))), [[""; 0]; 0], "files of {folder}");
    }
}

#[test]
fn the_listed_modules_import_only_those_above_them() {
    for (folder, parent) in [("modatlas", &[][..]), ("modatlas", &["pipeline".to_owned()]), ("bevy_modatlas", &[])] {
        let files = sources(folder);
        let place = |module: &Module| {
            let child = module.strip_prefix(parent)?.first()?;
            files[parent]
                .syntax
                .items
                .iter()
                .position(|item| matches!(item, Item::Mod(listed) if listed.ident == child))
        };
        for (from, to) in imports(&files) {
            assert!(place(from).is_none() || place(to) <= place(from), "in {folder}, {from:?} imports {to:?}");
        }
    }
}

#[test]
fn only_the_platform_module_depends_on_the_machine() {
    const WORDS: [&str; 20] = [
        "rayon",
        "thread::",
        "thread_local",
        "Condvar",
        "Instant",
        "SystemTime::now",
        "memmap2",
        "libc",
        "lz4",
        "libdeflater",
        "unsafe {",
        "unsafe fn",
        "unsafe impl",
        "target_os",
        "target_arch",
        "target_family",
        "target_feature",
        "cfg(unix",
        "cfg(windows",
        "current_exe",
    ];
    for folder in ["modatlas", "bevy_modatlas"] {
        let (inside, outside): (Vec<_>, Vec<_>) = sources(folder)
            .into_iter()
            .partition(|(module, _)| module.first().is_some_and(|first| first == "platform"));
        let words_in = |file: &SourceFile| Vec::from_iter(WORDS.into_iter().filter(|word| file.text.contains(word)));
        assert!(inside.iter().any(|(_, file)| !words_in(file).is_empty()));
        for (module, file) in outside {
            assert_eq!(words_in(&file), [""; 0], "in {folder}, {module:?}");
        }
    }
}

#[test]
fn methods_stand_beside_their_type() {
    let mut strays = Vec::new();
    for (module, file) in ["modatlas", "bevy_modatlas", "cli", "demo"].into_iter().flat_map(sources) {
        for item in &file.syntax.items {
            let Item::Impl(syn::ItemImpl { trait_: None, self_ty, .. }) = item else { continue };
            let syn::Type::Path(path) = &**self_ty else { continue };
            let name = path.path.segments[0].ident.to_string();
            // Bevy derives a query's `…Item`.
            let declared = name.strip_suffix("Item").filter(|query| !query.is_empty()).unwrap_or(&name);
            if !["struct", "enum"].iter().any(|kind| file.text.contains(&format!("{kind} {declared}"))) {
                strays.push(format!("{name} in {}", module.join("::")));
            }
        }
    }
    // A build starts from a catalog, which itself knows nothing of builds.
    assert_eq!(strays, ["Catalog in pipeline::loaded"]);
}
