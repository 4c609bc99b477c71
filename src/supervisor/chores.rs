//! Carrying out a backlog's work in git.
