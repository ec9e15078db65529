//! A hold on a database that its owner can end.
//!
//! Salsa makes a change wait until every other handle is dropped. So a snapshot has no handle of its own: it takes one
//! from its lease for the length of a question, and a change first swaps the lease's handle for an image.

use std::sync::{Arc, Mutex};

use super::{
    db::{Database, Handle},
    image::Image,
};
use crate::{
    base::error::Error,
    store::solver::{Services, lock},
};

pub(crate) struct Lease(Mutex<Stage>);

enum Stage {
    Current(Box<Handle>),
    Past(Box<Image>),
}

impl Lease {
    pub(crate) fn new(db: &Database) -> Arc<Lease> {
        Arc::new(Lease(Mutex::new(Stage::Current(Handle::new(db.clone()).into()))))
    }

    pub(crate) fn end(&self, image: Image) {
        *lock(&self.0) = Stage::Past(image.into());
    }
}

/// A lease, with the services that its questions get.
pub(crate) struct View {
    pub(crate) lease: Arc<Lease>,
    pub(crate) services: Services,
}

impl View {
    /// `None` once the owner has taken a change.
    fn handle(&self) -> Option<Handle> {
        let Stage::Current(handle) = &*lock(&self.lease.0) else { return None };
        let mut db = Database::clone(handle);
        db.services = self.services.clone();
        Some(Handle::new(db))
    }

    pub(crate) fn ask<T: Send>(&self, question: impl FnOnce(&Database) -> Result<T, Error> + Send) -> Result<T, Error> {
        self.handle().filter(|_| !self.services.is_over()).ok_or(Error::Cancelled)?.ask(question)
    }

    pub(crate) fn image(&self) -> Image {
        match &*lock(&self.lease.0) {
            Stage::Current(handle) => Image::of(handle),
            Stage::Past(image) => Image::clone(image),
        }
    }

    /// Its state, for a question to `asker`, with which its work ends. A past one is computed anew.
    pub(crate) fn revisit(&self, asker: &View) -> Handle {
        let mut db = self.handle().unwrap_or_else(|| Handle::new(self.image().open(self.services.clone()).0));
        db.services.stop.clone_from(&asker.services.stop);
        db
    }
}
