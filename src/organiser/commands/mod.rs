//! The organiser's commands, a file each. Each parses its flags, calls one function and prints.

pub mod agree;
pub mod assertions;
pub mod browse;
mod call_limits;
pub mod checklist;
pub mod collect;
pub mod demo;
pub mod discuss;
pub mod export;
pub mod feedback;
pub mod findings;
mod force;
pub mod invite;
pub mod judge;
pub mod new;
mod out_file;
mod outlook;
pub mod pack;
pub mod report;
pub mod run;
mod several_sessions;
mod source_args;
pub mod status;
pub mod unblind;
pub mod vet;
