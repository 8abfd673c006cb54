# Argo Rollouts, CD and Workflows
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: argo-rollout}
spec:
  group: argoproj.io
  kind: Rollout
  description: phase is Healthy at the current generation
  # Versions before 1.0 have no phase.
  inProgress: |-
    has(spec.workloadRef) && metadata.?annotations[?'rollout.argoproj.io/workload-generation']
      .optMap(wanted, wanted != status.?workloadObservedGeneration.orValue('')).orValue(false)
  failed: status.?phase.orValue('') == 'Degraded'
  current: |-
    has(status.phase) ? status.phase == 'Healthy' :
      status.conditions.exists(c, c.type == 'Progressing' && c.reason == 'NewReplicaSetAvailable') &&
      status.updatedReplicas == status.replicas && status.availableReplicas >= spec.?replicas.orValue(1)
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: argo-analysis}
spec:
  group: argoproj.io
  kinds: [AnalysisRun, Experiment]
  description: phase is Successful
  failed: status.phase in ['Failed', 'Error', 'Inconclusive']
  current: status.phase == 'Successful'
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: argo-application}
spec:
  group: argoproj.io
  kind: Application
  description: Healthy and Synced
  failed: status.health.status == 'Degraded'
  current: status.health.status == 'Healthy' && status.sync.status == 'Synced'
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: argo-cron-workflow}
spec:
  group: argoproj.io
  kind: CronWorkflow
  description: it has no error condition
  failed: status.?conditions.orValue([]).exists(c, c.type in ['SpecError', 'SubmissionError'] && c.status == 'True')
  current: "true"
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: argo-templates}
spec:
  group: argoproj.io
  kinds: [AnalysisTemplate, ClusterAnalysisTemplate, WorkflowTemplate, ClusterWorkflowTemplate, AppProject]
  description: it exists
  current: "true"
