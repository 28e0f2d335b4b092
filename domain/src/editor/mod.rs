//! The behavior of an open policy, as a pure state machine.
//!
//! The page passes each [`Event`] to [`Editor::handle_event`], and executes the returned [`Commands`]. At most one
//! request is in flight, so responses arrive in order.

mod draft;
mod draft_sync;
mod events;
mod expected_outcome;
mod held_saves;
mod input;
mod locks;
mod messages;
mod pending_save;
mod person_changes;
mod queues;
mod request_link;
mod requests;
mod responses;
mod save_groups;
mod saves;
mod section_state;
mod state;
mod take_overs;

pub use draft::Draft;
pub use expected_outcome::ExpectedOutcome;
pub use held_saves::HeldRequest;
pub use input::Input;
pub use messages::{Commands, EditorRequest, EditorResponse, Event};
pub use pending_save::{PendingSave, SaveNotice};
pub use person_changes::NameQuestion;
pub use queues::QueueExit;
pub use request_link::RequestLink;
pub use section_state::{LockIntent, LockState, SectionState};
pub use state::Editor;
