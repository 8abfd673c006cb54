//! Each rule by itself, then all of them under seeded random writes.

use super::object::set;
use super::*;
use crate::api::json::items;
use crate::api::kind::FLUX_FINALIZER;
use crate::api::marks::{DEPENDS_ON, HELD, LAST_APPLIED, MET_ONCE, OVERRIDE, SUSPENDED_BY, WITNESS_FINALIZER};

const CONTROLLER: &str = "system:serviceaccount:flux-system:flux-deps";
const FLUX: &str = "system:serviceaccount:flux-system:kustomize-controller";

/// An object as stored, and writes to it as they reach admission.
#[derive(Clone, Default)]
struct Stored(Value);

fn secret(name: &str) -> Value {
    json!({"kind": "Secret", "name": name})
}

impl Stored {
    fn held() -> Self {
        let mut stored = Self::default();
        stored.apply(json!([{"name": "infra"}, secret("db")]), None);
        stored
    }

    fn released() -> Self {
        let mut stored = Self::held();
        stored.verdict(intent::RELEASE);
        stored
    }

    fn write(&mut self, user: &str, field_manager: Option<&str>, edit: impl FnOnce(&mut Value)) {
        let mut new = if self.0.is_null() { json!({"metadata": {"name": "app"}, "spec": {}}) } else { self.0.clone() };
        edit(&mut new);
        let now = "2027-01-01T00:00:00Z".parse().unwrap();
        let write = Write { kind: FluxKind::Kustomization, old: &self.0, new: &new, user, field_manager, now };
        self.0 = admit(&write, &Installation { namespace: "flux-system".into(), controller_user: CONTROLLER.into() });
    }

    fn owners(&self) -> Vec<&str> {
        let entries = items(&self.0["metadata"]["managedFields"]).iter();
        let owners = entries.filter(|entry| !entry["fieldsV1"]["f:spec"]["f:suspend"].is_null());
        owners.map(|entry| entry["manager"].as_str().unwrap()).collect()
    }

    /// An applier owns what it declares, and drops what it alone owned and no longer declares.
    fn apply(&mut self, list: Value, suspend: Option<bool>) {
        let sole_owner = self.owners() == ["parent"];
        self.write(FLUX, Some("parent"), |new| {
            new["spec"]["dependsOn"] = list;
            if suspend.is_some_and(|declared| new["spec"]["suspend"] != declared) {
                ownership::disown_suspend(new);
            }
            if suspend.is_some() || sole_owner {
                new.set_suspend(suspend);
            }
            let mut entries = items(&new["metadata"]["managedFields"]).to_vec();
            entries.retain(|entry| entry["manager"] != "parent");
            let mut fields = json!({"f:spec": {"f:dependsOn": {}}});
            set(&mut fields["f:spec"], "f:suspend", suspend.map(|_| json!({})));
            entries.push(json!({"manager": "parent", "operation": "Apply", "fieldsV1": fields}));
            new["metadata"]["managedFields"] = entries.into();
        });
    }

    fn flux_suspend(&mut self) {
        self.write("alice", None, |new| {
            if !new.is_suspended() {
                new.set_suspend(Some(true));
                ownership::disown_suspend(new);
                let entry =
                    json!({"manager": "flux", "operation": "Update", "fieldsV1": {"f:spec": {"f:suspend": {}}}});
                new["metadata"]["managedFields"].as_array_mut().unwrap().push(entry);
            }
        });
    }

    fn flux_resume(&mut self) {
        if self.0.is_suspended() {
            self.write("alice", None, |new| {
                new.set_suspend(None);
                ownership::disown_suspend(new);
            });
        }
    }

    fn verdict(&mut self, intent: &str) {
        self.write(CONTROLLER, Some(intent), |_| {});
    }

    fn set_finalizers(&mut self, list: &[&str]) {
        self.write(FLUX, Some("gotk"), |new| new["metadata"]["finalizers"] = json!(list));
    }

    fn state(&self) -> State {
        State::of(&self.0)
    }

    fn entries(&self) -> Value {
        serde_json::from_str(self.0.annotation(DEPENDS_ON).unwrap_or("[]")).unwrap()
    }
}

#[test]
fn extended_entries_give_way_to_one_anchor_entry() {
    let stored = Stored::held();
    let anchor = json!({"name": "flux-deps-anchor", "namespace": "flux-system", "readyExpr": "true"});
    assert_eq!(stored.0["spec"], json!({"dependsOn": [{"name": "infra"}, anchor], "suspend": true}));
    assert_eq!((stored.entries(), stored.state()), (json!([secret("db")]), State::Held));
}

#[test]
fn a_list_with_the_anchor_entry_adds_and_one_without_replaces() {
    let mut stored = Stored::released();
    stored.write("alice", Some("kubectl-edit"), |new| {
        new["spec"]["dependsOn"].as_array_mut().unwrap().push(secret("tls"))
    });
    assert_eq!((stored.entries(), stored.state()), (json!([secret("db"), secret("tls")]), State::Held));
    stored.apply(json!([secret("other")]), None);
    assert_eq!(stored.entries(), json!([secret("other")]));
}

#[test]
fn an_anchor_entry_without_its_annotation_stalls_and_does_not_run() {
    let mut stored = Stored::default();
    stored.apply(Stored::held().0["spec"]["dependsOn"].clone(), None);
    assert_eq!(stored.state(), State::Held);
    assert!(Gate::read(|key| stored.0.annotation(key)).unwrap().entries.unwrap_err().contains("is missing"));
}

#[test]
fn entries_too_large_to_store_stall_and_never_exceed_the_annotation_limit() {
    let mut stored = Stored::default();
    stored.apply(json!([{"kind": "Secret", "name": "a", "readyExpr": "x".repeat(300_000)}]), None);
    assert!(stored.0.annotation(DEPENDS_ON).unwrap().starts_with("unusable: its 1 extended entries take"));
    assert_eq!(stored.state(), State::Held);
}

#[test]
fn marks_come_from_the_old_object() {
    let mut stored = Stored::held();
    let before = stored.0.clone();
    stored.write(FLUX, Some("parent"), |new| set(&mut new["metadata"], "annotations", None));
    stored.write("alice", Some("kubectl-annotate"), |new| new.set_annotation(OVERRIDE, Some("{}")));
    stored.write("alice", Some("kubectl-annotate"), |new| new.set_annotation(MET_ONCE, Some("x")));
    assert_eq!(stored.0, before);
}

#[test]
fn only_the_controller_releases() {
    let mut stored = Stored::held();
    stored.write("alice", Some(intent::RELEASE), |_| {});
    assert_eq!(stored.state(), State::Held);
    stored.verdict(intent::RELEASE);
    assert_eq!((&stored.0["spec"]["suspend"], stored.owners()), (&json!(false), vec![]));
}

#[test]
fn an_empty_write_is_a_persons_suspension_only_as_the_clis_send_it() {
    for (user, manager, owner) in [
        ("alice", None, Some("flux")),
        ("alice", Some("kubectl-patch"), Some("kubectl-patch")),
        ("system:serviceaccount:ci:deployer", None, Some("flux")),
        ("alice", Some("helm"), None),
        ("alice", Some("kubectl-label"), None),
        ("system:serviceaccount:flux-system:flux-operator", None, None),
        ("system:serviceaccount:kube-system:storage-migrator", None, None),
    ] {
        let mut stored = Stored::held();
        stored.write(user, manager, |_| {});
        assert_eq!(stored.owners(), Vec::from_iter(owner), "{user} {manager:?}");
        assert_eq!(stored.0.annotation(SUSPENDED_BY), owner.map(|_| user));
        assert_eq!(stored.state(), if owner.is_some() { State::Suspended } else { State::Held });
    }
}

#[test]
fn a_client_side_apply_suspends_only_when_it_is_that_apply() {
    let mut stored = Stored::held();
    let manifest = r#"{"spec":{"suspend":true}}"#;
    stored.write("alice", Some("kubectl-client-side-apply"), |new| new.set_annotation(LAST_APPLIED, Some(manifest)));
    assert_eq!(stored.state(), State::Suspended);
    stored.flux_resume();
    stored.write("alice", Some("kubectl-label"), |new| new["metadata"]["labels"] = json!({"a": "b"}));
    assert_eq!(stored.state(), State::Held);
}

#[test]
fn the_export_of_a_held_object_is_held_again_and_not_a_persons_suspension() {
    let mut restored = Stored::default();
    restored.write("alice", Some("kubectl-create"), |new| *new = Stored::held().0);
    assert_eq!((restored.state(), restored.entries()), (State::Held, json!([secret("db")])));
}

#[test]
fn a_change_holds_again_only_if_an_expression_reads_self() {
    for (expression, expected) in
        [("dep.data.v == self.metadata.labels.v", State::Held), ("dep.data.v == 'self'", State::Released)]
    {
        let mut stored = Stored::default();
        stored.apply(json!([{"kind": "ConfigMap", "name": "a", "readyExpr": expression}]), None);
        stored.verdict(intent::RELEASE);
        stored.write("alice", None, |new| new.set_annotation("reconcile.fluxcd.io/requestedAt", Some("now")));
        assert_eq!(stored.state(), State::Released);
        stored.write("alice", Some("kubectl-label"), |new| new["metadata"]["labels"] = json!({"v": "2"}));
        assert_eq!(stored.state(), expected);
    }
}

#[test]
fn a_write_that_only_drops_suspend_false_keeps_it() {
    let mut stored = Stored::released();
    stored.write(FLUX, Some("parent"), |new| new.set_suspend(None));
    assert_eq!(stored.0, Stored::released().0);
}

fn held_and_deleting() -> Stored {
    let mut stored = Stored::held();
    stored.set_finalizers(&[FLUX_FINALIZER]);
    assert_eq!(stored.0["metadata"]["finalizers"], json!([FLUX_FINALIZER, WITNESS_FINALIZER]));
    stored.0["metadata"]["deletionTimestamp"] = json!("2027-01-01T00:00:00Z");
    stored
}

#[test]
fn flux_keeps_its_finalizer_until_it_has_seen_the_object_unsuspended() {
    let mut stored = held_and_deleting();
    for _from_a_stale_cache in 0..3 {
        stored.set_finalizers(&[WITNESS_FINALIZER]);
        assert_eq!((&stored.0["metadata"]["finalizers"], stored.state()), (&json!([FLUX_FINALIZER]), State::Released));
    }
    stored.set_finalizers(&[]);
    assert!(items(&stored.0["metadata"]["finalizers"]).is_empty());
}

#[test]
fn a_suspension_during_deletion_stands_and_the_object_still_goes() {
    let mut stored = held_and_deleting();
    stored.flux_suspend();
    stored.set_finalizers(&[WITNESS_FINALIZER]);
    assert_eq!((&stored.0["metadata"]["finalizers"], stored.state()), (&Value::Null, State::Suspended));
}

#[test]
fn a_held_object_cannot_claim_its_generation_while_ready() {
    let mut old = Stored::held().0;
    (old["metadata"]["generation"], old["status"]) = (json!(3), json!({"observedGeneration": 2}));
    for (ready, expected) in [("True", 2), ("False", 3)] {
        let mut new = old.clone();
        new["status"] = json!({"observedGeneration": 3, "conditions": [{"type": "Ready", "status": ready}]});
        assert_eq!(admit_status(&old, &new)["status"]["observedGeneration"], expected);
    }
}

/// Who wants the object suspended, kept with no regard to how admission tells.
#[derive(Debug, Default)]
struct Model {
    by_cli: bool,
    by_git: bool,
    entries: Vec<Value>,
    awaits_verdict: bool,
}

impl Model {
    fn person(&self) -> bool {
        self.by_cli || self.by_git
    }

    fn state(&self) -> State {
        match () {
            () if self.person() => State::Suspended,
            () if self.entries.is_empty() => State::Ungated,
            () if self.awaits_verdict => State::Held,
            () => State::Released,
        }
    }
}

#[test]
fn random_writes_leave_it_suspended_exactly_while_someone_wants_that() {
    for seed in 0..300 {
        let (mut random, mut stored, mut model) = (fastrand::Rng::with_seed(seed), Stored::default(), Model::default());
        stored.apply(json!([]), None);
        for step in 0..60 {
            let was_suspended_by_a_person = model.person();
            match random.u8(..9) {
                0..=2 => {
                    let entries: Vec<_> = ["a", "b"].into_iter().filter(|_| random.u8(..4) > 0).map(secret).collect();
                    let suspend = [None, None, None, Some(true), Some(false)][random.usize(..5)];
                    stored.apply(json!(entries), suspend);
                    let once = stored.0.clone();
                    stored.apply(json!(entries), suspend);
                    assert_eq!(
                        (&stored.0["spec"], &stored.0["metadata"]["annotations"]),
                        (&once["spec"], &once["metadata"]["annotations"])
                    );
                    model.awaits_verdict |= model.entries != entries;
                    (model.entries, model.by_git) = (entries, suspend == Some(true));
                    model.by_cli &= suspend != Some(false);
                }
                3 => {
                    stored.flux_suspend();
                    // As in Flux alone, suspending what Git has suspended records nothing.
                    model.by_cli |= !model.by_git;
                }
                4 => {
                    stored.flux_resume();
                    (model.by_cli, model.by_git) = (false, false);
                }
                5 | 6 => {
                    stored.verdict(intent::RELEASE);
                    model.awaits_verdict = false;
                }
                7 => {
                    stored.verdict(intent::HOLD);
                    model.awaits_verdict = true;
                }
                _ => stored.write("alice", Some("kubectl-label"), |new| {
                    new["metadata"]["labels"] = json!({"n": random.bool()})
                }),
            }
            model.awaits_verdict |= was_suspended_by_a_person;
            assert_eq!(
                (stored.state(), stored.entries()),
                (model.state(), json!(model.entries)),
                "seed {seed}, step {step}: {model:?}"
            );
            assert_eq!(stored.0.annotation(HELD).is_some(), model.state() == State::Held);
        }
    }
}
