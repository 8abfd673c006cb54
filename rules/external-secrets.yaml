# External Secrets Operator
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: external-secret}
spec:
  group: external-secrets.io
  kind: ExternalSecret
  description: Ready=True with reason SecretSynced, and syncedResourceVersion starts with the generation
  # With CreatedOnce, or a refreshInterval of zero without OnChange, the operator never syncs a later generation.
  failed: |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'False' && c.?reason.orValue('').endsWith('Error'))
  current: |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True' &&
      c.?reason.orValue('') in ['SecretSynced', 'ResourceSynced']) &&
    (!has(status.syncedResourceVersion) || !has(metadata.generation) ||
      status.syncedResourceVersion.startsWith(string(metadata.generation) + '-') ||
      spec.?refreshPolicy.orValue('') == 'CreatedOnce' ||
      spec.?refreshPolicy.orValue('') != 'OnChange' && !spec.?refreshInterval.orValue('1h').matches('[1-9]'))
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: external-secrets-store}
spec:
  group: external-secrets.io
  kinds: [SecretStore, ClusterSecretStore]
  description: Ready=True
  failed: status.conditions.exists(c, c.type == 'Ready' && c.status == 'False')
  current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: external-secrets-push}
spec:
  group: external-secrets.io
  kind: PushSecret
  description: Ready=True, and syncedResourceVersion starts with the generation
  failed: status.conditions.exists(c, c.type == 'Ready' && c.status == 'False')
  current: |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    (!has(status.syncedResourceVersion) || !has(metadata.generation) ||
      status.syncedResourceVersion.startsWith(string(metadata.generation) + '-'))
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: external-secrets-generator}
spec:
  group: generators.external-secrets.io
  description: it exists
  current: "true"
