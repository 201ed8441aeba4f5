//! Proved rewrite rules, applied to LLVM IR by equality saturation.
