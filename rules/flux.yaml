# Flux. A missing status.observedGeneration cannot pass for current, because the CRDs that have it default it to -1.
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: flux-kustomization}
spec:
  group: kustomize.toolkit.fluxcd.io
  kind: Kustomization
  description: Ready=True at the current generation, and not Reconciling
  failed: status.conditions.exists(c, c.type == 'Stalled' && c.status == 'True')
  current: |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    !status.conditions.exists(c, c.type == 'Reconciling' && c.status == 'True')
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: flux-helm-release}
spec:
  group: helm.toolkit.fluxcd.io
  kind: HelmRelease
  description: Ready=True at the current generation, and not Reconciling
  failed: status.conditions.exists(c, c.type == 'Stalled' && c.status == 'True')
  current: |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    !status.conditions.exists(c, c.type == 'Reconciling' && c.status == 'True')
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: flux-source}
spec:
  group: source.toolkit.fluxcd.io
  kinds: [GitRepository, OCIRepository, Bucket, HelmChart, ExternalArtifact]
  description: Ready=True at the current generation, and not Reconciling
  failed: status.conditions.exists(c, c.type == 'Stalled' && c.status == 'True')
  current: |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    !status.conditions.exists(c, c.type == 'Reconciling' && c.status == 'True')
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: flux-helm-repository}
spec:
  group: source.toolkit.fluxcd.io
  kind: HelmRepository
  description: its type is oci, or as other sources
  failed: |-
    spec.?type.orValue('') != 'oci' &&
    status.conditions.exists(c, c.type == 'Stalled' && c.status == 'True')
  current: |-
    spec.?type.orValue('') == 'oci' ||
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    !status.conditions.exists(c, c.type == 'Reconciling' && c.status == 'True')
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: flux-artifact-generator}
spec:
  group: source.extensions.fluxcd.io
  kind: ArtifactGenerator
  description: Ready=True at the current generation, and not Reconciling
  failed: status.conditions.exists(c, c.type == 'Stalled' && c.status == 'True')
  current: |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    !status.conditions.exists(c, c.type == 'Reconciling' && c.status == 'True')
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: flux-image}
spec:
  group: image.toolkit.fluxcd.io
  kinds: [ImageRepository, ImagePolicy, ImageUpdateAutomation]
  description: Ready=True at the current generation, and not Reconciling
  failed: status.conditions.exists(c, c.type == 'Stalled' && c.status == 'True')
  current: |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    !status.conditions.exists(c, c.type == 'Reconciling' && c.status == 'True')
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: flux-receiver}
spec:
  group: notification.toolkit.fluxcd.io
  kind: Receiver
  description: Ready=True at the current generation, and not Reconciling
  failed: status.conditions.exists(c, c.type == 'Stalled' && c.status == 'True')
  current: |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    !status.conditions.exists(c, c.type == 'Reconciling' && c.status == 'True')
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: flux-notification}
spec:
  group: notification.toolkit.fluxcd.io
  kinds: [Alert, Provider]
  description: it exists; in a beta version that has conditions, Ready=True
  current: |-
    !has(status.conditions) ||
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
