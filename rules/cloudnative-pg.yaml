# CloudNativePG
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: cnpg-cluster}
spec:
  group: postgresql.cnpg.io
  kind: Cluster
  description: Ready=True, and not hibernated
  failed: |-
    !status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.status == 'True') &&
    status.?phase.orValue('').matches('unrecoverable|[Ii]nvalid|^Unable to|cannot (proceed|execute)')
  current: |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    !status.conditions.exists(c, c.type == 'cnpg.io/hibernation' && c.status == 'True') &&
    metadata.?annotations[?'cnpg.io/hibernation'].orValue('') != 'on'
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: cnpg-backup}
spec:
  group: postgresql.cnpg.io
  kind: Backup
  description: phase is completed
  failed: status.phase in ['failed', 'walArchivingFailing', 'invalid backup definition']
  current: status.phase == 'completed'
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: cnpg-database}
spec:
  group: postgresql.cnpg.io
  kinds: [Database, DatabaseRole, Publication, Subscription]
  description: applied is true
  failed: |-
    !status.applied
  current: status.applied
  message: status.message
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: cnpg-settings}
spec:
  group: postgresql.cnpg.io
  kinds: [ImageCatalog, ClusterImageCatalog]
  description: it exists
  current: "true"
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: cnpg-schedule}
spec:
  group: postgresql.cnpg.io
  kind: ScheduledBackup
  description: it has no error
  failed: status.?error.orValue('') != ''
  current: "true"
  message: status.error
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: cnpg-object-store}
spec:
  group: barmancloud.cnpg.io
  kind: ObjectStore
  description: it exists
  current: "true"
