//! Hashes the crate's source into the cache's key: two commits can share a version number and
//! still draw different pixels. It also says whether there are block encoders.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    hash_folder(Path::new("src"), &mut hasher)?;
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-env=MODATLAS_SOURCE_HASH={:x}", hasher.finish());
    println!("cargo::rustc-check-cfg=cfg(encoders)");
    // They are C++, which a build for the browser does without.
    let is_for_the_web = env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family.contains("wasm"));
    if env::var_os("CARGO_FEATURE_COMPRESS").is_some() && !is_for_the_web {
        println!("cargo::rustc-cfg=encoders");
    }
    Ok(())
}

fn hash_folder(folder: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    for path in paths {
        if path.is_dir() {
            hash_folder(&path, hasher)?;
        } else {
            fs::read(path)?.hash(hasher);
        }
    }
    Ok(())
}
