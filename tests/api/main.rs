//! The product's promises, checked through HTTP and the socket, on the real binary and real stores.

mod accounts;
mod admin;
mod audit;
mod bad_input;
mod batches;
mod board;
mod command_line;
mod desk;
mod document;
mod drafts;
mod exports;
mod feed;
mod files;
mod history;
mod identities;
mod import_updates;
mod imports;
mod live;
mod locks;
mod monitoring;
mod operations;
mod outages;
mod overload;
mod pages;
mod policies;
mod protocol;
mod queue;
mod races;
mod saves;
mod scripts;
mod search;
mod sharing;
mod statuses;
#[path = "../support/mod.rs"]
mod support;
mod topologies;
