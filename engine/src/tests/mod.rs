//! Tests that need private items of several layers.

mod passes;
