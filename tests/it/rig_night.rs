//! Whole nights with real agents.
