//! Reads objects with the caller's rights, each at most once: a few one by one, and many of a kind as a list.

use std::collections::{BTreeSet, HashMap, HashSet};

use futures::{StreamExt, stream};
use serde_json::Value;

use crate::api::text::one_line;
use crate::api::{FluxKind, Place};
use crate::cluster::api::{Metadata, Result, absent_if_not_found};
use crate::cluster::{Api, ApiError};

/// From this many objects of a kind in one namespace, or in several, a list is cheaper than reading each.
const LIST_NAMESPACE_FROM: usize = 16;
const LIST_CLUSTER_FROM: usize = 64;
/// Unless its other objects outnumber them this many times: they may be huge, as Helm's Secrets are.
const MAX_UNWANTED_PER_WANTED: usize = 2;
const CONCURRENT_REQUESTS: usize = 16;

pub struct Reader {
    api: Api,
    objects: HashMap<Place, Box<str>>,
    /// How each request went, for one object or for a collection.
    answers: HashMap<Place, Result<()>>,
    /// How many objects have been asked for in each collection. It counts across calls, since a chain is asked for one
    /// link at a time.
    demand: HashMap<Place, usize>,
}

fn namespace_of(place: &Place) -> Place {
    place.resource.at(&place.namespace, "")
}

impl Reader {
    pub fn new(api: Api) -> Self {
        Self { api, objects: HashMap::new(), answers: HashMap::new(), demand: HashMap::new() }
    }

    /// Lists collections, and reads single objects, unless that has been tried.
    pub async fn request(&mut self, places: impl IntoIterator<Item = Place>) {
        let new: HashSet<Place> = places.into_iter().filter(|place| !self.answers.contains_key(place)).collect();
        let answers = stream::iter(new).map(|place| async { (self.fetch(&place).await, place) });
        for (found, place) in answers.buffer_unordered(CONCURRENT_REQUESTS).collect::<Vec<_>>().await {
            self.answers.insert(place, found.map(|found| self.objects.extend(found)));
        }
    }

    /// Reads these objects in as few requests as the caller's rights allow.
    pub async fn load(&mut self, places: impl IntoIterator<Item = Place>) {
        let mut wanted: HashSet<Place> = places.into_iter().filter(|place| self.answer(place).is_none()).collect();
        for place in &wanted {
            for collection in HashSet::from([namespace_of(place), place.resource.everywhere()]) {
                *self.demand.entry(collection).or_default() += 1;
            }
        }
        let scattered = wanted.iter().filter(|place| {
            let in_cluster = self.demand[&place.resource.everywhere()];
            in_cluster >= LIST_CLUSTER_FROM && in_cluster > self.demand[&namespace_of(place)]
        });
        self.list_if_cheaper(scattered.map(|place| place.resource.everywhere()).collect()).await;
        wanted.retain(|place| self.answer(place).is_none());

        let crowded = wanted.iter().map(namespace_of).filter(|all| self.demand[all] >= LIST_NAMESPACE_FROM);
        self.list_if_cheaper(crowded.collect()).await;
        wanted.retain(|place| self.answer(place).is_none());
        self.request(wanted).await;
    }

    async fn list_if_cheaper(&mut self, mut collections: HashSet<Place>) {
        collections.retain(|all| !self.answers.contains_key(all));
        let cheaper = stream::iter(collections).map(async |all| self.is_mostly_wanted(&all).await.then_some(all));
        let cheaper: Vec<_> = cheaper.buffer_unordered(CONCURRENT_REQUESTS).collect().await;
        self.request(cheaper.into_iter().flatten()).await;
    }

    /// Flux's objects count as wanted, since one may lead to the next. A failure is left for the list to record.
    async fn is_mostly_wanted(&self, all: &Place) -> bool {
        let most = self.demand[all] * (1 + MAX_UNWANTED_PER_WANTED);
        FluxKind::of(&all.resource.group, &all.resource.kind).is_some()
            || self.api.glance(all).await.map_or(true, |list| list.remaining().is_some_and(|rest| rest < most))
    }

    async fn fetch(&self, place: &Place) -> Result<Vec<(Place, Box<str>)>> {
        // Only a list's selector can carry a name that would not be safe in a path.
        let is_plain = place.name.bytes().all(|c| c.is_ascii_alphanumeric() || b"-._:".contains(&c));
        if place.name.is_empty() || !is_plain {
            return self.list(place).await;
        }
        match self.api.get(place).await {
            Ok(object) => Ok(object.iter().map(|object| (place.clone(), object.to_string().into())).collect()),
            Err(error) if error.is_forbidden() && !self.answers.contains_key(&namespace_of(place)) => {
                self.list(place).await.map_err(|_| error)
            }
            Err(error) => Err(error),
        }
    }

    /// A kind that is not installed has no objects.
    async fn list(&self, place: &Place) -> Result<Vec<(Place, Box<str>)>> {
        let mut found = Vec::new();
        let keep = |json: &str| {
            if let Ok(metadata) = Metadata::of(json) {
                found.push((place.resource.at(&metadata.namespace, &metadata.name), json.into()));
            }
        };
        absent_if_not_found(self.api.list(place, None, keep).await)?;
        Ok(found)
    }

    fn answer(&self, place: &Place) -> Option<&Result<()>> {
        let lists = [place.resource.everywhere(), namespace_of(place)];
        let listed = lists.iter().filter_map(|all| self.answers.get(all)).find(|answer| answer.is_ok());
        listed.or_else(|| self.answers.get(place))
    }

    pub fn failure(&self, place: &Place) -> Option<&ApiError> {
        self.answer(place)?.as_ref().err()
    }

    pub fn json(&self, place: &Place) -> Option<&str> {
        self.objects.get(place).map(AsRef::as_ref)
    }

    pub fn object(&self, place: &Place) -> Option<Value> {
        place.resource.parse(self.json(place)?).ok()
    }

    /// What has been read of a collection.
    pub fn members<'a>(&'a self, all: &'a Place) -> impl Iterator<Item = &'a Place> {
        let within = |place: &&Place| all.namespace.is_empty() || place.namespace == all.namespace;
        self.objects.keys().filter(|place| place.resource == all.resource).filter(within)
    }

    /// Notes a failure in words that are the same for every object of a collection. Returns whether there was one.
    pub fn note_failure(&self, place: &Place, notes: &mut BTreeSet<String>) -> bool {
        self.failure(place).map(|error| notes.insert(describe_failure(place, error))).is_some()
    }
}

pub fn describe_failure(place: &Place, error: &ApiError) -> String {
    let (plural, verb) = (place.resource.qualified_plural(), if place.name.is_empty() { "list" } else { "get" });
    let scope = match place.namespace.as_str() {
        "" => "at cluster scope".into(),
        namespace => format!("in namespace {namespace}"),
    };
    match error.is_forbidden() {
        true => format!("you may not {verb} {plural} {scope}"),
        false => format!("cannot {verb} {plural} {scope}: {}", one_line(&error.message, 300)),
    }
}
