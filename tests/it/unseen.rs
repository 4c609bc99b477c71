//! Screens of releases and settings that the rules do not name.
