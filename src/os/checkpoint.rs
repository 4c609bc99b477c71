//! Checkpoints of a work tree.
