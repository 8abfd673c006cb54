# Istio, which writes validation messages only if its analysis is switched on. Old versions write ERROR as 3.
# Ambient mode's conditions are not read: they are False while a policy's target is absent, and the dependent that
# waits for the policy is often what creates that target.
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: istio-networking}
spec:
  group: networking.istio.io
  description: analysis has found no error
  failed: status.?validationMessages.orValue([]).exists(m, string(m.?level.orValue('')) in ['ERROR', '3'])
  current: "true"
  message: |-
    'analysis found ' + status.validationMessages.map(m, m.type.code).join(', ')
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: istio-security}
spec:
  group: security.istio.io
  description: analysis has found no error
  failed: status.?validationMessages.orValue([]).exists(m, string(m.?level.orValue('')) in ['ERROR', '3'])
  current: "true"
  message: |-
    'analysis found ' + status.validationMessages.map(m, m.type.code).join(', ')
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: istio-telemetry}
spec:
  group: telemetry.istio.io
  description: analysis has found no error
  failed: status.?validationMessages.orValue([]).exists(m, string(m.?level.orValue('')) in ['ERROR', '3'])
  current: "true"
  message: |-
    'analysis found ' + status.validationMessages.map(m, m.type.code).join(', ')
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: istio-extensions}
spec:
  group: extensions.istio.io
  description: analysis has found no error
  failed: status.?validationMessages.orValue([]).exists(m, string(m.?level.orValue('')) in ['ERROR', '3'])
  current: "true"
  message: |-
    'analysis found ' + status.validationMessages.map(m, m.type.code).join(', ')
