//! The hash by which manifests and certificates name a file.

use sha2::{Digest, Sha256};

pub(crate) fn of_bytes(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// Of the JSON without `digest` and without spaces, with its keys sorted.
pub(crate) fn of_document(document: &serde_json::Value) -> String {
    let mut rest = document.clone();
    rest.as_object_mut().map(|fields| fields.remove("digest"));
    rest.sort_all_objects();
    of_bytes(rest.to_string().as_bytes())
}
