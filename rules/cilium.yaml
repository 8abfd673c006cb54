# Cilium
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: cilium-policy}
spec:
  group: cilium.io
  kinds: [CiliumNetworkPolicy, CiliumClusterwideNetworkPolicy]
  description: it is not Valid=False
  failed: status.?conditions.orValue([]).exists(c, c.type == 'Valid' && c.status == 'False')
  current: "true"
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: cilium-address-pool}
spec:
  group: cilium.io
  kind: CiliumLoadBalancerIPPool
  description: its addresses are counted, and it overlaps no other pool
  # The counts are conditions that stay Unknown. PoolConflict=False keeps the generation at which a conflict ended,
  # so `current` must not name it. The io.cilium types are those of older versions.
  failed: status.conditions.exists(c, c.type in ['cilium.io/PoolConflict', 'io.cilium/conflict'] && c.status == 'True')
  current: status.conditions.exists(c, c.type in ['cilium.io/IPsTotal', 'io.cilium/ips-total'])
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: cilium-announcement}
spec:
  group: cilium.io
  kind: CiliumL2AnnouncementPolicy
  description: it has no error condition
  failed: |-
    status.?conditions.orValue([]).exists(c, c.status == 'True' &&
      c.type in ['io.cilium/bad-node-selector', 'io.cilium/bad-service-selector', 'io.cilium/bad-interface-regex'])
  current: "true"
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: cilium-settings}
spec:
  group: cilium.io
  kinds:
    - CiliumBGPAdvertisement
    - CiliumBGPNodeConfigOverride
    - CiliumBGPPeeringPolicy
    - CiliumCIDRGroup
    - CiliumClusterwideEnvoyConfig
    - CiliumEgressGatewayPolicy
    - CiliumEnvoyConfig
    - CiliumNodeConfig
    - CiliumPodIPPool
  description: it exists
  current: "true"
