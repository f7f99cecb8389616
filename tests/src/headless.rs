//! Apps with no renderer.
