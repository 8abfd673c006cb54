# Strimzi
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: strimzi}
spec:
  group: kafka.strimzi.io
  kinds:
    - Kafka
    - KafkaBridge
    - KafkaConnect
    - KafkaConnector
    - KafkaMirrorMaker
    - KafkaMirrorMaker2
    - KafkaTopic
    - KafkaUser
  description: Ready=True
  failed: |-
    status.conditions.exists(c, c.type == 'NotReady' && c.status == 'True' && c.?reason.orValue('') != 'Creating')
  current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: strimzi-rebalance}
spec:
  group: kafka.strimzi.io
  kind: KafkaRebalance
  description: Ready=True, or it is a template
  # Ready means that the rebalance has finished. The operator skips a template, so that gets no status.
  failed: status.?conditions.orValue([]).exists(c, c.type == 'NotReady' && c.status == 'True')
  current: |-
    metadata.?annotations[?'strimzi.io/rebalance-template'].orValue('').lowerAscii() == 'true' ||
    status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.status == 'True')
