# Kyverno
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: kyverno-policy}
spec:
  group: kyverno.io
  kinds: [ClusterPolicy, Policy]
  description: Ready=True, or ready in old versions
  current: |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') ||
    !status.?conditions.orValue([]).exists(c, c.type == 'Ready') && status.?ready.orValue(false)
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: kyverno-cel-policy}
spec:
  group: policies.kyverno.io
  kinds:
    - GeneratingPolicy
    - ImageValidatingPolicy
    - MutatingPolicy
    - ValidatingPolicy
    - NamespacedGeneratingPolicy
    - NamespacedImageValidatingPolicy
    - NamespacedMutatingPolicy
    - NamespacedValidatingPolicy
  description: conditionStatus.ready is true
  current: status.conditionStatus.ready
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: kyverno-settings}
spec:
  group: kyverno.io
  kinds: [PolicyException, CleanupPolicy, ClusterCleanupPolicy]
  description: it exists
  current: "true"
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: kyverno-cel-settings}
spec:
  group: policies.kyverno.io
  kinds: [PolicyException, DeletingPolicy, NamespacedDeletingPolicy]
  description: it exists
  # A deleting policy has no status until its schedule first fires.
  current: "true"
