//! Knowing an agent by its process.
