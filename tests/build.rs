//! Takes the program out of the README, so that it is run as it is written there.

use std::path::Path;
use std::{env, fs};

/// Also called by other crates' scripts.
pub fn main() {
    // Cargo follows what is included.
    println!("cargo::rerun-if-changed=Cargo.toml");
    let mut blocks = include_str!("../README.md").split("```");
    let program = blocks.find_map(|block| block.strip_prefix("rust,no_run")).expect("it has a program");
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap()).join("readme.rs"), program).unwrap();
}
