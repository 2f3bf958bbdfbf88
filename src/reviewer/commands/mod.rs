//! The reviewer's commands, a file each. They work on a packet as well as on a session.

pub mod pairs;
pub mod review;
mod session_argument;
pub mod submit;
mod upgrade;

pub use session_argument::{AnySession, NamedSession, newest_session};
