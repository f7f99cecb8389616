//! Tells the shared source which Bevy it is built for, and the battle where its art is.

#[path = "../../tests/build.rs"]
mod readme;

fn main() {
    readme::main();
    println!("cargo::rustc-cfg=bevy_0_20");
    println!("cargo::rustc-env=CARGO_MANIFEST_DIR={}/../../crates/demo", env!("CARGO_MANIFEST_DIR"));
}
