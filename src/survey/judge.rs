//! Judges extended entries as the controller does, from the caller's own reads.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use serde_json::Value;

use super::reader::{Reader, describe_failure};
use crate::api::catalog::Catalog;
use crate::api::json::items;
use crate::api::{Entry, FluxKind, FluxObject, Resource, rule};
use crate::explain::testimony::Sight;
use crate::gate::finding::{Finding, Outcome};
use crate::gate::probe::{Expressions, Probe};
use crate::gate::settings::{FluxSettings, Overrides};
use crate::readiness::Rules;

pub struct Judge {
    pub catalog: Catalog,
    expressions: Expressions,
    /// Each of these is read when an entry first needs it. The inner None says that the caller may not.
    rules: Option<Option<Rules>>,
    additive: Option<Option<HashMap<FluxKind, bool>>>,
    judged: HashMap<Probe, Sight>,
}

impl Judge {
    pub fn new(catalog: Catalog) -> Self {
        Self { catalog, expressions: Expressions::default(), rules: None, additive: None, judged: HashMap::new() }
    }

    /// What the caller can see of each entry of each dependent.
    pub async fn look(
        &mut self,
        dependents: &[Arc<FluxObject>],
        reader: &mut Reader,
        unseen: &mut BTreeSet<String>,
    ) -> Vec<Vec<Sight>> {
        let has_expression = |object: &&Arc<FluxObject>| object.entries().iter().any(|e| e.expression().is_some());
        if let Some(dependent) = dependents.iter().find(has_expression).filter(|_| self.additive.is_none()) {
            self.additive = Some(read_additive(&flux_namespace(dependent, reader), reader, unseen).await);
        }
        let probes: Vec<Vec<_>> = dependents.iter().map(|dependent| self.probes(dependent)).collect();
        let usable = || probes.iter().flatten().flatten();
        reader.load(usable().map(|probe| probe.place.clone())).await;
        if self.rules.is_none() && usable().any(|probe| probe.uses_rules() && reader.json(&probe.place).is_some()) {
            self.rules = Some(read_rules(&self.catalog, reader, unseen).await);
        }
        let mut see = |probe: Result<Probe, Box<Finding>>| match probe {
            Ok(probe) => self.see(probe, reader, unseen),
            Err(finding) => Sight::Clear(finding.into()),
        };
        probes.into_iter().map(|probes| probes.into_iter().map(&mut see).collect()).collect()
    }

    fn probes(&mut self, dependent: &Arc<FluxObject>) -> Vec<Result<Probe, Box<Finding>>> {
        let additive = self.additive.iter().flatten().any(|additive| additive[&dependent.kind]);
        let probe = |entry| Probe::new(entry, dependent, &self.catalog, &mut self.expressions, additive);
        dependent.entries().iter().map(probe).collect()
    }

    fn see(&mut self, probe: Probe, reader: &Reader, unseen: &mut BTreeSet<String>) -> Sight {
        let sight = self.judged.entry(probe).or_insert_with_key(|probe| {
            if let Some(error) = reader.failure(&probe.place) {
                let why = describe_failure(&probe.place, error);
                let finding = Finding::new(probe.place.id(), Outcome::Unknown, &why);
                unseen.insert(why);
                return Sight::Blind(finding.into());
            }
            let object = reader.object(&probe.place);
            let rules = self.rules.as_ref().and_then(Option::as_ref);
            let finding = probe.judge(object.as_ref(), rules.unwrap_or(&Rules::default())).into();
            let lacks_rules = probe.uses_rules() && rules.is_none();
            let lacks_settings = probe.has_expression() && matches!(self.additive, Some(None));
            if object.is_some() && (lacks_rules || lacks_settings) {
                Sight::Partial(finding)
            } else {
                Sight::Clear(finding)
            }
        });
        sight.clone()
    }
}

async fn read_rules(catalog: &Catalog, reader: &mut Reader, unseen: &mut BTreeSet<String>) -> Option<Rules> {
    let Some(all) = catalog.find(rule::GROUP, rule::KIND).map(Resource::everywhere) else {
        return Some(Rules::default());
    };
    reader.request([all.clone()]).await;
    let rules = reader.members(&all).filter_map(|place| serde_json::from_str(reader.json(place)?).ok());
    (!reader.note_failure(&all, unseen)).then(|| Rules::new(rules))
}

async fn read_additive(
    namespace: &str,
    reader: &mut Reader,
    unseen: &mut BTreeSet<String>,
) -> Option<HashMap<FluxKind, bool>> {
    let all = Resource::deployments().at(namespace, "");
    reader.request([all.clone()]).await;
    let deployments: Vec<Value> = reader.members(&all).filter_map(|place| reader.object(place)).collect();
    let additive = |kind| {
        let shards: Vec<_> = deployments.iter().filter_map(|each| FluxSettings::of_deployment(kind, each)).collect();
        (kind, FluxSettings::combine(shards.iter(), &Overrides::default()).additive)
    };
    (!reader.note_failure(&all, unseen)).then(|| FluxKind::ALL.map(additive).into())
}

/// `--namespace` names the dependent's, but its anchor entry names Flux's.
fn flux_namespace(dependent: &FluxObject, reader: &Reader) -> String {
    let object = reader.object(&dependent.place()).unwrap_or_default();
    let mut entries = items(&object["spec"]["dependsOn"]).iter().map(Entry::from_spec);
    let anchored = entries.find(|entry| entry.is_anchor(dependent.kind)).and_then(|anchor| anchor.namespace);
    anchored.or_else(|| std::env::var("FLUX_SYSTEM_NAMESPACE").ok()).unwrap_or_else(|| "flux-system".into())
}
