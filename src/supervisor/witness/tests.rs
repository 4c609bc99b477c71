//! A witness, with files that the tests write as an agent would.
