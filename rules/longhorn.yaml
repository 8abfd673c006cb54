# Longhorn
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: longhorn-volume}
spec:
  group: longhorn.io
  kind: Volume
  description: detached and schedulable, or attached and healthy or degraded; not being restored or cloned
  # A degraded volume serves reads and writes while it lacks a replica.
  failed: status.?robustness.orValue('') == 'faulted' || status.?cloneStatus.?state.orValue('') == 'failed'
  current: |-
    !status.?restoreRequired.orValue(false) &&
    (!spec.?dataSource.orValue('').matches('^(vol|snap)://') ||
      status.?cloneStatus.?state.orValue('') in ['completed', 'copy-completed-awaiting-healthy']) &&
    (status.state == 'attached' && status.robustness in ['healthy', 'degraded'] ||
      status.state == 'detached' &&
      !status.?conditions.orValue([]).exists(c, c.type == 'Scheduled' && c.status == 'False'))
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: longhorn-backup-target}
spec:
  group: longhorn.io
  kind: BackupTarget
  description: available is true
  current: status.available
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: longhorn-setting}
spec:
  group: longhorn.io
  kind: Setting
  description: applied is not false
  # Old versions give a setting no status.
  current: status.?applied.orValue(true)
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: longhorn-recurring-job}
spec:
  group: longhorn.io
  kind: RecurringJob
  description: it exists
  current: "true"
