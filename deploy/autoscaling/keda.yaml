# Scales a participant by the coordinator's view of it, or by CPU, whichever asks for more. It needs KEDA, and a
# Prometheus that scrapes every coordinator node. Use it in place of cpu.yaml, not beside it.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: accounts
spec:
  scaleTargetRef: {name: accounts}
  minReplicaCount: 2
  # More instances do not help a database that is the bottleneck, and each brings its own connections.
  maxReplicaCount: 20
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleUp: {stabilizationWindowSeconds: 120}
        scaleDown: {stabilizationWindowSeconds: 300}
  triggers:
    # Saturation is already relative to the instances that there are, so it is a Value. Only the leader's is above 0.
    - type: prometheus
      metricType: Value
      metadata:
        serverAddress: http://prometheus:9090
        query: max(avg_over_time(entente_resource_saturation{resource=~"accounts[.].*"}[1m]))
        threshold: "0.8"
    # One instance for each 100 calls that wait.
    - type: prometheus
      metricType: AverageValue
      metadata:
        serverAddress: http://prometheus:9090
        query: sum(avg_over_time(entente_resource_backlog{resource=~"accounts[.].*"}[1m]))
        threshold: "100"
    - type: cpu
      metricType: Utilization
      metadata: {value: "80"}
