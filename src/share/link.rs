//! `v1=` and then JSON, compressed with zlib and written in base64url.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use super::View;
use super::link_v1::LinkV1;
use crate::input::MAX_BYTES;

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum LinkError {
    #[error(
        "This link is cut off or damaged, so it was not opened. Chats often shorten long links: ask for it again, in a code block."
    )]
    Damaged,
    #[error("This link was made by a newer probetime, and cannot be opened here.")]
    Newer,
}

impl View {
    pub fn encode(&self) -> String {
        let json = serde_json::to_vec(&LinkV1::of(self)).expect("every key of a link is a string");
        let level = if self.text.len() > 100_000 { 1 } else { 9 };
        format!("v1={}", URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(&json, level)))
    }

    /// None if the fragment is not one of ours.
    pub fn decode(fragment: &str) -> Option<Result<Self, LinkError>> {
        // Chats and mail gateways escape `=`, and some `_` and `-` too.
        let fragment = percent_encoding::percent_decode_str(fragment).decode_utf8_lossy();
        let (version, data) = fragment.trim_start_matches('#').strip_prefix('v')?.split_once('=')?;
        Some(match version.parse::<u32>().ok()? {
            1 => Self::decode_v1(data).ok_or(LinkError::Damaged),
            _ => Err(LinkError::Newer),
        })
    }

    fn decode_v1(data: &str) -> Option<Self> {
        // A sentence's full stop or bracket often clings to a link.
        let bytes = URL_SAFE_NO_PAD.decode(data.trim_end_matches(['.', ',', ')', '=', '>'])).ok()?;
        let json = miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(&bytes, 3 * MAX_BYTES).ok()?;
        serde_json::from_slice::<LinkV1>(&json).ok()?.into_view()
    }
}
