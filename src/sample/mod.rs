//! Generates fictional Chinese and US policies, as the JSON that `POST /policies` takes.

mod coverage;
mod family;
mod generator;
mod policy;
mod words;

pub use self::generator::SampleGenerator;
