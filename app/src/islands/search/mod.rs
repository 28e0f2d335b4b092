//! Search as the user types, in the navigation bar and on the list of policies. A query may be an identity number, so
//! it is never put in a URL.

pub mod policy_list;
pub mod quick_search;
mod search_box;
mod stored_state;
