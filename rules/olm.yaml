# Operator Lifecycle Manager
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: olm-service-version}
spec:
  group: operators.coreos.com
  kind: ClusterServiceVersion
  description: phase is Succeeded
  failed: status.phase == 'Failed'
  current: status.phase == 'Succeeded'
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: olm-install-plan}
spec:
  group: operators.coreos.com
  kind: InstallPlan
  description: phase is Complete
  failed: status.phase == 'Failed'
  current: status.phase == 'Complete'
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: olm-subscription}
spec:
  group: operators.coreos.com
  kind: Subscription
  description: it has installed a version, and any upgrade is done or awaits approval
  # One unreachable catalog marks every Subscription that can see it, so that counts only before the first install.
  failed: |-
    status.?state.orValue('') == 'UpgradeFailed' ||
    status.?conditions.orValue([]).exists(c, c.status == 'True' &&
      c.type in ['InstallPlanFailed', 'ResolutionFailed', 'BundleUnpackFailed', 'CatalogSourcesUnhealthy'] &&
      (!has(status.installedCSV) ||
        c.type != 'CatalogSourcesUnhealthy' && c.?reason.orValue('') != 'ErrorPreventedResolution'))
  current: |-
    has(status.installedCSV) &&
    (status.state == 'AtLatestKnown' ||
      status.conditions.exists(c, c.type == 'InstallPlanPending' && c.status == 'True' &&
        c.?reason.orValue('') == 'RequiresApproval'))
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: olm-catalog}
spec:
  group: operators.coreos.com
  kind: CatalogSource
  description: its connection is READY
  current: status.connectionState.lastObservedState == 'READY'
