//! Each agent is left alone while it works, and then makes a cycle.
