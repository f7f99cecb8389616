//! Every subcommand, through the binary.

mod support;

mod check;
mod mods;
mod new;
mod pack;
mod report;
mod terminal;
mod why;
