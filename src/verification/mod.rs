//! Verification of a caller: their answer is compared with the policy, and only the result is returned and audited.

mod comparison;
mod error;
mod service;

pub use self::service::VerificationService;
