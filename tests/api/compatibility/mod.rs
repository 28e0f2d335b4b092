//! Compares this build with the recording of the release in `tests/format-1/`.

mod comparison;
mod database;
mod deployment;
mod files;
mod help;
mod intended_differences;
mod names;
mod openapi;
mod recording;
mod socket;
