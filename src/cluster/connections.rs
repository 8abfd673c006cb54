//! Spreads watches over as few connections as can carry them.

use std::sync::{Arc, Mutex};

use tokio::sync::Semaphore;

use super::Api;
use super::client::Connect;

/// The API server allows 100 streams on a connection, and hyper queues any more without end.
const WATCHES_PER_CONNECTION: usize = 90;

pub struct Connections {
    /// For requests that end.
    pub api: Api,
    /// Watches start a few at a time, so that those on one connection find it open and do not each dial their own.
    pub starting: Semaphore,
    lanes: Mutex<Vec<Arc<Api>>>,
    connect: Connect,
}

impl Connections {
    pub fn new(connect: Connect) -> Arc<Self> {
        Arc::new(Self { api: connect(), starting: Semaphore::new(4), lanes: Mutex::default(), connect })
    }

    /// A connection with room for one more watch, which counts as open while the handle lives.
    pub fn lane(&self) -> Arc<Api> {
        let mut lanes = self.lanes.lock().expect("nothing panics under this lock");
        lanes.retain(|lane| Arc::strong_count(lane) > 1);
        lanes.iter().find(|lane| Arc::strong_count(lane) <= WATCHES_PER_CONNECTION).cloned().unwrap_or_else(|| {
            lanes.push(Arc::new((self.connect)()));
            lanes[lanes.len() - 1].clone()
        })
    }

    pub fn watches(&self) -> usize {
        self.lanes.lock().expect("nothing panics under this lock").iter().map(|lane| Arc::strong_count(lane) - 1).sum()
    }
}
