# Rook
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: rook-cluster}
spec:
  group: ceph.rook.io
  kind: CephCluster
  description: it has been created or connected, and ceph.health is HEALTH_OK or HEALTH_WARN
  # Health can be reported before the first OSD exists. Ready=True outlasts the Progressing phase of later reconciles.
  failed: |-
    status.?ceph.?health.orValue('') == 'HEALTH_ERR' ||
    status.?phase.orValue('') == 'Failure' || status.?state.orValue('') == 'Error'
  current: |-
    status.?ceph.?health.orValue('') in ['HEALTH_OK', 'HEALTH_WARN'] &&
    (status.?phase.orValue('') in ['Ready', 'Connected'] ||
      status.?conditions.orValue([]).exists(c, c.type in ['Ready', 'Connected'] && c.status == 'True'))
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: rook-storage}
spec:
  group: ceph.rook.io
  kinds: [CephBlockPool, CephFilesystem, CephObjectStore]
  description: phase is Ready or Connected
  failed: status.phase == 'Failure'
  current: status.phase in ['Ready', 'Connected']
