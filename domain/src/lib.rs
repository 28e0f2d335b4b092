//! Policies, their rules and the editor's state machine, with no I/O and no clock.
//!
//! The server runs this code as the authority, and the browser runs it to validate each keystroke.
//! A module imports only from those to its right:
//!
//! `editor` > `api` > `presentation` > `policy` > `form` > `values` > `error` > `i18n`

pub mod api;
pub mod editor;
pub mod error;
pub mod form;
pub mod i18n;
pub mod policy;
pub mod presentation;
pub mod values;
