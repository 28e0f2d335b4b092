//! Counts of saves, conflicts, waits and holds, for Prometheus and the Insights page. No decision depends on them.

mod counters;
mod event;
mod prometheus;
mod recorder;
mod repository;
mod turnaround;

pub use self::{
    event::{ActivityEvent, ConflictKind, SaveRejection, WaiterKind},
    prometheus::register_activity_series,
    recorder::ActivityRecorder,
};
