//! Reads the agent's state from a screen, by the rules of a profile.
