//! How much of a cluster the commands ask for.

use e2e::proxy::Proxy;

use super::*;

#[test]
fn many_named_secrets_are_listed_only_if_there_are_few_others() {
    let w = World::plain();
    let create = |prefix: &str, count: usize| -> Value {
        let entry = |index| {
            let secret = w.admin.apply(&object("v1", "Secret", &w.ns, &format!("{prefix}-{index}")));
            json!({"kind": "Secret", "name": name_of(&secret)})
        };
        (0..count).map(entry).chain([needs("absent")]).collect()
    };
    w.apply("web", create("named", 20));
    w.await_held("web", "met: ConfigMap");
    let proxy = Proxy::start(&w.sandbox, "kustomize-controller");
    let lists_and_gets = || {
        let tree = run(command(&w, "why ks/web").env("KUBECONFIG", &proxy.kubeconfig)).unwrap();
        assert_eq!(tree.matches("✔ Secret").count(), 20, "{tree}");
        let requests = proxy.take_requests();
        ["/secrets?&limit=500", "/secrets/"].map(|part| requests.iter().filter(|url| url.contains(part)).count())
    };
    assert_eq!(lists_and_gets(), [1, 0]);
    create("other", 50);
    assert_eq!(lists_and_gets(), [0, 20]);
}
