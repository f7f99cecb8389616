//! Apps that render offscreen.
