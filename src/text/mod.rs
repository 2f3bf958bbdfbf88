//! Untrusted text as rows that remember their source bytes.

mod sanitize;

pub use sanitize::visible;
