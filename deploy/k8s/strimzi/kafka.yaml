apiVersion: kafka.strimzi.io/v1
kind: KafkaNodePool
metadata:
  name: nodes
  labels:
    strimzi.io/cluster: weir-kafka
spec:
  replicas: 3
  roles: [controller, broker]
  storage:
    type: jbod
    volumes:
      - { id: 0, type: persistent-claim, size: 100Gi, kraftMetadata: shared }
  template:
    # Strimzi's default pods meet only the baseline level, and the namespace enforces the restricted one.
    kafkaContainer:
      securityContext:
        runAsNonRoot: true
        allowPrivilegeEscalation: false
        capabilities: { drop: [ALL] }
        seccompProfile: { type: RuntimeDefault }
---
# Strimzi puts its authority's certificate in the Secret weir-kafka-cluster-ca-cert.
apiVersion: kafka.strimzi.io/v1
kind: Kafka
metadata:
  name: weir-kafka
spec:
  kafka:
    listeners:
      - name: tls
        port: 9093
        type: internal
        tls: true
        authentication:
          type: scram-sha-512
    authorization:
      type: simple
    config:
      auto.create.topics.enable: false
      default.replication.factor: 3
      # Each of Weir's processes waits for groups of its own to form.
      group.initial.rebalance.delay.ms: 0
      min.insync.replicas: 2
      offsets.topic.replication.factor: 3
  entityOperator:
    userOperator: {}
    template:
      userOperatorContainer:
        securityContext:
          runAsNonRoot: true
          allowPrivilegeEscalation: false
          capabilities: { drop: [ALL] }
          seccompProfile: { type: RuntimeDefault }
---
# Strimzi puts the password in a Secret of the same name.
apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata:
  name: weir-kafka-user
  labels:
    strimzi.io/cluster: weir-kafka
spec:
  authentication:
    type: scram-sha-512
  authorization:
    type: simple
    acls:
      - resource: { type: topic, name: weir., patternType: prefix }
        operations: [Create, Delete, Describe, Read, Write]
      - resource: { type: group, name: weir., patternType: prefix }
        operations: [Delete, Describe, Read]
