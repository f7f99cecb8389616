//! Every subcommand, through the binary.

mod browser;
mod support;

mod bundle;
mod by_path;
mod check;
mod check_filters;
mod destination;
mod documented;
mod files;
mod list;
mod mods;
mod new;
mod pack;
mod report;
mod terminal;
mod variables;
mod why;
