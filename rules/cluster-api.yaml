# Cluster API. v1beta2 sums an object up in Available, and v1beta1 in Ready.
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: cluster-api-cluster}
spec:
  group: cluster.x-k8s.io
  kind: Cluster
  description: Provisioned, and Available=True (Ready=True in v1beta1)
  failed: |-
    status.?phase.orValue('') == 'Failed' ||
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'False' && c.?severity.orValue('') == 'Error')
  current: |-
    status.?phase.orValue('Provisioned') == 'Provisioned' &&
    (status.conditions.exists(c, c.type == 'Available') ?
      status.conditions.exists(c, c.type == 'Available' && c.status == 'True') :
      status.conditions.exists(c, c.type == 'Ready' && c.status == 'True'))
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: cluster-api-machines}
spec:
  group: cluster.x-k8s.io
  kind: MachineDeployment
  description: Running, with every wanted machine ready and up to date
  # The phase only compares counts, so it is Running between the steps of a rollout too.
  failed: status.phase == 'Failed'
  current: |-
    status.phase == 'Running' &&
    status.?readyReplicas.orValue(0) >= spec.?replicas.orValue(0) &&
    status.?upToDateReplicas.orValue(status.?updatedReplicas.orValue(0)) >= spec.?replicas.orValue(0) &&
    !status.?conditions.orValue([]).exists(c, c.type == 'Available' && c.status != 'True')
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: cluster-api-health-check}
spec:
  group: cluster.x-k8s.io
  kind: MachineHealthCheck
  description: every expected machine is healthy
  # Paused is written before any machine is counted, and RemediationAllowed with the counts.
  current: |-
    status.conditions.exists(c, c.type == 'RemediationAllowed') &&
    status.?currentHealthy.orValue(0) >= status.?expectedMachines.orValue(0)
