# cert-manager
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: cert-manager-certificate}
spec:
  group: cert-manager.io
  kind: Certificate
  description: Ready=True, also during a renewal
  # A failed issuance takes its reason from the request, and a denial's reason is up to the approver.
  failed: |-
    !status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    status.conditions.exists(c, c.type == 'Issuing' && c.status == 'False' && c.?reason.orValue('') != 'Issued')
  current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
  message: |-
    'issuing failed: ' + status.conditions.filter(c, c.type == 'Issuing' && c.status == 'False'
      && c.reason != 'Issued')[0].message
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: cert-manager-issuer}
spec:
  group: cert-manager.io
  kinds: [ClusterIssuer, Issuer]
  description: Ready=True
  failed: |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'False' &&
      c.?reason.orValue('').matches('Err|Invalid|Failed'))
  current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: cert-manager-request}
spec:
  group: cert-manager.io
  kind: CertificateRequest
  description: Ready=True
  failed: |-
    status.conditions.exists(c, c.type in ['Denied', 'InvalidRequest'] && c.status == 'True' ||
      c.type == 'Ready' && c.status == 'False' && c.?reason.orValue('') in ['Failed', 'Denied'])
  current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: cert-manager-acme}
spec:
  group: acme.cert-manager.io
  kinds: [Order, Challenge]
  description: state is valid
  failed: status.state in ['invalid', 'expired', 'errored']
  current: status.state == 'valid'
