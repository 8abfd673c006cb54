# Envoy Gateway. Its policies report for each ancestor, which the general rules read.
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: envoy-gateway-settings}
spec:
  group: gateway.envoyproxy.io
  kind: HTTPRouteFilter
  description: it exists
  current: "true"
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: envoy-gateway-proxy}
spec:
  group: gateway.envoyproxy.io
  kind: EnvoyProxy
  description: no Gateway or GatewayClass has refused it
  # It has no status until one of them names it, and in older versions none at all.
  failed: |-
    status.?ancestors.orValue([]).exists(a, a.?conditions.orValue([]).exists(c,
      c.type == 'Accepted' && c.status == 'False' && c.observedGeneration >= metadata.generation))
  current: |-
    !status.?ancestors.orValue([]).exists(a,
      a.?conditions.orValue([]).exists(c, c.type == 'Accepted' && c.status == 'False'))
  message: |-
    status.ancestors.map(a, a.?conditions.orValue([]).filter(c, c.type == 'Accepted' && c.status == 'False')
        .map(c, '%s refused generation %d: %s'.format([a.ancestorRef.name, c.observedGeneration, c.message])).first())
      .unwrapOpt()[0]
