//! The settings of Flux's controllers that flux-deps follows, read from their Deployments.

use serde_json::Value;
use smol_str::SmolStr;

use crate::api::json::items;
use crate::api::{FluxKind, FluxObject};

const ADDITIVE_GATE: &str = "AdditiveCELDependencyCheck";

#[derive(Clone, Debug, PartialEq)]
pub struct FluxSettings {
    /// Without one, Flux applies as cluster admin for an object that names no service account.
    pub default_service_account: Option<SmolStr>,
    pub additive: bool,
}

/// Flags of flux-deps, which win over what Flux's Deployments say.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub default_service_account: Option<String>,
    pub feature_gates: Option<String>,
}

impl FluxSettings {
    /// What a Deployment says, if it runs the controller of `kind` or a shard of it.
    pub fn of_deployment(kind: FluxKind, deployment: &Value) -> Option<Self> {
        deployment["metadata"]["name"].as_str().filter(|name| name.starts_with(kind.controller()))?;
        let containers = items(&deployment["spec"]["template"]["spec"]["containers"]);
        let container = containers.iter().find(|container| container["name"] == "manager").or(containers.first())?;
        let words = items(&container["command"]).iter().chain(items(&container["args"]));
        let words: Vec<&str> = words.filter_map(Value::as_str).collect();
        let account = flag_values(&words, "--default-service-account").last().filter(|name| !name.is_empty());
        Some(Self {
            // A variable is expanded by the kubelet, so its value cannot be known here.
            default_service_account: account.map(|name| if name.contains('$') { "default" } else { name }.into()),
            additive: flag_values(&words, "--feature-gates").filter_map(additive_in).last().unwrap_or(false),
        })
    }

    /// Where shards differ the stricter holds, and where nothing is known the account is `default`.
    pub fn combine<'a>(deployments: impl Iterator<Item = &'a Self> + Clone, overrides: &Overrides) -> Self {
        let mut accounts =
            deployments.clone().filter_map(|settings| settings.default_service_account.clone()).peekable();
        let account = match accounts.next() {
            Some(first) if accounts.all(|other| other == first) => Some(first),
            None if deployments.clone().next().is_some() => None,
            _ => Some("default".into()),
        };
        let chosen = overrides.default_service_account.as_deref().filter(|name| !name.is_empty());
        let additive = overrides.feature_gates.as_deref().and_then(additive_in);
        Self {
            default_service_account: chosen.map(Into::into).or(account),
            additive: additive.unwrap_or_else(|| deployments.clone().any(|settings| settings.additive)),
        }
    }

    /// The service account, in the dependent's namespace, that must be allowed to read what an entry names.
    pub fn identity<'a>(&'a self, dependent: &'a FluxObject) -> Option<&'a str> {
        dependent.service_account.as_deref().or(self.default_service_account.as_deref())
    }
}

fn flag_values<'a>(words: &[&'a str], flag: &str) -> impl Iterator<Item = &'a str> {
    words.iter().enumerate().filter_map(move |(index, word)| match word.strip_prefix(flag)? {
        "" => words.get(index + 1).copied(),
        rest => rest.strip_prefix('='),
    })
}

fn additive_in(gates: &str) -> Option<bool> {
    let (_, value) =
        gates.split(',').filter_map(|gate| gate.split_once('=')).rfind(|(name, _)| name.trim() == ADDITIVE_GATE)?;
    Some(matches!(value.trim(), "1" | "t" | "T" | "true" | "True" | "TRUE"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn settings(shards: &[&[&str]]) -> (Option<String>, bool) {
        let read = |args| {
            let pod = json!({"spec": {"containers": [{"name": "manager", "args": args}]}});
            let deployment = json!({"metadata": {"name": "kustomize-controller"}, "spec": {"template": pod}});
            FluxSettings::of_deployment(FluxKind::Kustomization, &deployment).unwrap()
        };
        let shards: Vec<_> = shards.iter().map(read).collect();
        let combined = FluxSettings::combine(shards.iter(), &Overrides::default());
        (combined.default_service_account.map(String::from), combined.additive)
    }

    #[test]
    fn flags_are_read_in_both_spellings() {
        let args = ["--default-service-account", "tenant", "--feature-gates=A=false,AdditiveCELDependencyCheck=true"];
        assert_eq!(settings(&[&args]), (Some("tenant".into()), true));
        assert_eq!(settings(&[&["--default-service-account=tenant"]]), (Some("tenant".into()), false));
    }

    #[test]
    fn only_a_deployment_without_the_flag_means_cluster_admin() {
        assert_eq!(settings(&[&[]]).0, None);
        assert_eq!(settings(&[]).0.unwrap(), "default");
        assert_eq!(settings(&[&["--default-service-account=$(NAME)"]]).0.unwrap(), "default");
        assert_eq!(settings(&[&[], &["--default-service-account=tenant"]]).0.unwrap(), "tenant");
    }
}
