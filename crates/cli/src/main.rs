//! The `modatlas` command.
fn main() {}
