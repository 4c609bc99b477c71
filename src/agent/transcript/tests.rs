//! Transcripts as the real agents wrote them.
