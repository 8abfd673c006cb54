//! Entries, annotations and narrow views of Flux's kinds.

pub mod catalog;
pub mod condition;
pub mod entry;
pub mod flux_object;
pub mod id;
pub mod json;
pub mod kind;
pub mod marks;
pub mod resource;
pub mod rule;
pub mod schema_patch;
pub mod text;

pub use condition::Condition;
pub use entry::Entry;
pub use flux_object::FluxObject;
pub use id::ObjectId;
pub use kind::FluxKind;
pub use resource::{Place, Resource};
