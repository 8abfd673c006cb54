//! The manual, run as it is written. The tests of the commands and of each route into a cluster run their own pages.

mod entries;
mod files;
mod readiness;
