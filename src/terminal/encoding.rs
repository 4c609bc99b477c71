//! Turns a log's bytes into UTF-8 without a byte-order mark, and refuses what is packed.

use anyhow::{Result, bail};

#[derive(Clone, Copy)]
enum Signature {
    Utf8,
    Utf16(fn([u8; 2]) -> u16),
    Packed {
        format: &'static str,
        unpack: &'static str,
    },
}

const SIGNATURES: &[(&[u8], Signature)] = &[
    (b"\xef\xbb\xbf", Signature::Utf8),
    (b"\xff\xfe", Signature::Utf16(u16::from_le_bytes)),
    (b"\xfe\xff", Signature::Utf16(u16::from_be_bytes)),
    (
        b"\x1f\x8b",
        Signature::Packed {
            format: "gzip",
            unpack: "gzip -dc",
        },
    ),
    (
        b"\x28\xb5\x2f\xfd",
        Signature::Packed {
            format: "zstd",
            unpack: "zstd -dc",
        },
    ),
    (
        b"\xfd7zXZ\0",
        Signature::Packed {
            format: "xz",
            unpack: "xz -dc",
        },
    ),
];

#[derive(Default)]
pub struct Decoder {
    signature: Option<Signature>,
    /// The start of a signature, or of a UTF-16 character.
    held: Vec<u8>,
}

impl Decoder {
    pub fn decode(&mut self, bytes: &[u8], out: &mut Vec<u8>) -> Result<()> {
        if let Some(Signature::Utf8) = self.signature {
            out.extend_from_slice(bytes);
            return Ok(());
        }
        self.held.extend_from_slice(bytes);
        if self.signature.is_none() {
            if let Some((mark, signature)) = SIGNATURES
                .iter()
                .find(|(mark, _)| self.held.starts_with(mark))
            {
                self.held.drain(..mark.len());
                self.signature = Some(*signature);
            } else if !SIGNATURES
                .iter()
                .any(|(mark, _)| mark.starts_with(&self.held))
            {
                self.signature = Some(Signature::Utf8);
            }
        }
        match self.signature {
            None => {}
            Some(Signature::Utf8) => out.append(&mut self.held),
            Some(Signature::Utf16(unit)) => self.decode_utf16(unit, out),
            Some(Signature::Packed { format, unpack }) => {
                bail!(
                    "the log is packed with {format}; unpack it first: {unpack} FILE | codeman ..."
                )
            }
        }
        Ok(())
    }

    fn decode_utf16(&mut self, unit: fn([u8; 2]) -> u16, out: &mut Vec<u8>) {
        let mut units: Vec<u16> = self
            .held
            .chunks_exact(2)
            .map(|pair| unit([pair[0], pair[1]]))
            .collect();
        units.pop_if(|last| (0xd800..0xdc00).contains(last));
        self.held.drain(..units.len() * 2);
        out.extend_from_slice(String::from_utf16_lossy(&units).as_bytes());
    }
}
