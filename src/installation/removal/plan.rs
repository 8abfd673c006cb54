//! The order of a removal.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::Value;

use super::{FIELD_MANAGER, Survey};
use crate::api::json::items;
use crate::api::{FluxKind, FluxObject, Place};
use crate::cluster::checks;

pub enum Step<'a> {
    /// Let this command's writes pass the webhook by, whether or not it answers.
    PassWebhookBy(&'a Value),
    Ungate(&'a FluxObject, &'a Value),
    Unpatch(FluxKind),
    Delete(&'a Place),
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    PassWebhookBy,
    /// While the webhook is there: without it, Flux would let a held object that is being deleted go unpruned.
    Gates,
    /// Before the pods: with nothing behind it, it refuses writes.
    Webhook,
    /// A controller that still runs makes its anchors, Secret and Lease again until its rights are gone.
    Controller,
    SchemaPolicy,
    SchemaPatch,
    /// Among them the policy that keeps extended entries from Flux for as long as the CRDs have room for them.
    Rest,
}

impl Step<'_> {
    fn stage(&self) -> Stage {
        match self {
            Self::PassWebhookBy(_) => Stage::PassWebhookBy,
            Self::Ungate(..) => Stage::Gates,
            Self::Unpatch(_) => Stage::SchemaPatch,
            Self::Delete(place) => match place.resource.kind.as_str() {
                "MutatingWebhookConfiguration" => Stage::Webhook,
                "Deployment" | "ClusterRoleBinding" | "RoleBinding" => Stage::Controller,
                _ if place.name == "flux-deps-schema" => Stage::SchemaPolicy,
                _ => Stage::Rest,
            },
        }
    }
}

impl fmt::Display for Step<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::PassWebhookBy(_) => write!(f, "exempt this command from the webhook"),
            Self::Ungate(object, _) if object.is_held() => {
                write!(f, "remove the gate of {}, and resume it", object.id())
            }
            Self::Ungate(object, _) if object.suspended => {
                write!(f, "remove the gate of {}, which stays suspended", object.id())
            }
            Self::Ungate(object, _) => write!(f, "remove the gate of {}", object.id()),
            Self::Unpatch(kind) => write!(f, "remove the schema patch from {}", checks::crd_place(*kind).id()),
            Self::Delete(place) if place.resource.kind == "CustomResourceDefinition" => {
                write!(f, "delete {}, and all objects of that kind", place.id())
            }
            Self::Delete(place) => write!(f, "delete {}", place.id()),
        }
    }
}

/// All that is left to do. The steps of one stage may be taken in any order.
pub fn stages(survey: &Survey) -> Vec<Vec<Step<'_>>> {
    let traced = survey.dependents.iter().filter_map(|(object, stored)| Some(Step::Ungate(object, stored.as_ref()?)));
    let mut steps: Vec<_> = traced.collect();
    let webhook = survey.own.iter().find(|(place, _)| *place == checks::webhook_configuration());
    if let Some((_, configuration)) =
        webhook.filter(|(_, configuration)| !steps.is_empty() && !is_passed_by(configuration))
    {
        steps.push(Step::PassWebhookBy(configuration));
    }
    steps.extend(survey.patched_crds.iter().map(|(kind, _)| Step::Unpatch(*kind)));
    steps.extend(survey.own.iter().map(|(place, _)| Step::Delete(place)));
    let mut stages = BTreeMap::<_, Vec<_>>::new();
    steps.into_iter().for_each(|step| stages.entry(step.stage()).or_default().push(step));
    stages.into_values().collect()
}

fn is_passed_by(configuration: &Value) -> bool {
    let exempts =
        |hook: &Value| items(&hook["matchConditions"]).iter().any(|condition| condition["name"] == FIELD_MANAGER);
    items(&configuration["webhooks"]).iter().all(exempts)
}
