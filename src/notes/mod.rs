//! Notes on policies, and tasks. They need no lock, and PostgreSQL lets nobody rewrite or delete one.

mod new_note;
mod read;
mod repository;
mod service;

pub use self::{
    read::{load_highlighted_notes, load_notes},
    service::NoteService,
};
