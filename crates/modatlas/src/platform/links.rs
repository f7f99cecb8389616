//! Resolving a path by reading its links, with no help from the file system.

use std::io;
use std::path::{Component, Path, PathBuf, Prefix};

/// As many as Linux follows.
const MOST_LINKS: u32 = 40;

/// What doesn't exist is taken for a plain folder or file.
pub(super) fn follow(path: &Path) -> io::Result<PathBuf> {
    let (mut resolved, mut links) = (PathBuf::new(), 0);
    descend(&mut resolved, &std::path::absolute(Path::new(".").join(path))?, &mut links)?;
    Ok(resolved)
}

fn descend(resolved: &mut PathBuf, path: &Path, links: &mut u32) -> io::Result<()> {
    for part in path.components() {
        match part {
            Component::Prefix(prefix) => *resolved = verbatim(prefix.kind()).unwrap_or(prefix.as_os_str().into()),
            Component::RootDir => resolved.push(part),
            Component::CurDir => {}
            Component::ParentDir => _ = resolved.pop(),
            Component::Normal(name) if resolved.join(name).is_symlink() => {
                *links += 1;
                if *links > MOST_LINKS {
                    return Err(io::Error::other("its links go round in a circle"));
                }
                descend(resolved, &resolved.join(name).read_link()?, links)?;
            }
            Component::Normal(name) => resolved.push(name),
        }
    }
    Ok(())
}

/// The form in which Windows doesn't take a mod's `con.png` for the console.
fn verbatim(prefix: Prefix) -> Option<PathBuf> {
    match prefix {
        Prefix::Disk(letter) => Some(format!(r"\\?\{}:", char::from(letter)).into()),
        Prefix::UNC(server, share) => Some(format!(r"\\?\UNC\{}\{}", server.to_str()?, share.to_str()?).into()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn it_agrees_with_the_system() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        fs::create_dir_all(root.join("mod/images")).unwrap();
        fs::write(root.join("mod/images/a.png"), "").unwrap();
        #[cfg(unix)]
        for (link, target) in [
            ("mod/inside", "images".into()),
            ("mod/images/up", "..".into()),
            ("mod/outside", "images/up/..".into()),
            ("mod/whole", root.join("mod/inside/a.png")),
            ("mod/circle", "circle".into()),
            ("mod/nowhere", "gone".into()),
        ] {
            std::os::unix::fs::symlink::<PathBuf, _>(target, root.join(link)).unwrap();
        }
        let paths = "mod mod/./images/../images/a.png mod/none mod/inside/a.png mod/inside/up/inside mod/outside \
            mod/outside/mod mod/images/up/../mod mod/whole mod/circle mod/nowhere";
        for path in paths.split_whitespace().map(|path| root.join(path)).chain(["src/../src".into()]) {
            assert_eq!(follow(&path).ok().filter(|real| real.exists()), path.canonicalize().ok(), "{path:?}");
        }
        assert_eq!(follow(&root.join("new/../mod/new")).unwrap(), root.join("mod/new"));
        #[cfg(unix)]
        assert_eq!(follow(&root.join("mod/nowhere/new")).unwrap(), root.join("mod/gone/new"));
    }
}
