//! A PostgreSQL and a Redis that Policydesk runs itself, under a data directory. They listen only on Unix sockets, in
//! directories that no other user can enter.

mod data_directory;
mod postgres;
mod process;
mod programs;
mod redis;

pub use self::{postgres::EmbeddedPostgres, redis::EmbeddedRedis};
pub(crate) use self::{process::run_command, programs::list_program_directories};
