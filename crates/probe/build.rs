//! Takes the program out of the README, so that it is run as it is written there.

use std::path::Path;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=../../README.md");
    let readme = fs::read_to_string("../../README.md").expect("the README is there");
    let program = readme.split("```").find_map(|block| block.strip_prefix("rust,no_run")).expect("it has a program");
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap()).join("readme.rs"), program).unwrap();
}
