//! Tests of whole Bevy apps that use the plugin, linked as one binary.
#![cfg(test)]

mod headless;
mod rendering;
