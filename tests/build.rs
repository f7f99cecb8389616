//! Takes the program out of the README, so that it is run as it is written there.

use std::path::Path;
use std::{env, fs};

/// Also called by other crates' scripts.
pub fn main() {
    // Cargo follows what is included.
    println!("cargo::rerun-if-changed=Cargo.toml");
    let blocks = include_str!("../README.md").split("```");
    let program = blocks.filter_map(|block| block.strip_prefix("rust,no_run")).take(1).collect::<String>();
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap()).join("readme.rs"), program).unwrap();
}
