//! Talking to the API server: requests, watches, discovery and the Lease.

pub mod api;
pub mod checks;
pub mod client;
pub mod connections;
pub mod discovery;
pub mod lease;
pub mod rights;
pub mod watch;

pub use api::{Api, ApiError};
