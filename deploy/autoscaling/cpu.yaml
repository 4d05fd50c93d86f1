# Scales a participant while its CPU stays above 80% of what its pods request. It needs only metrics-server.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: accounts
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: accounts}
  minReplicas: 2
  maxReplicas: 20
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 80}
  behavior:
    # The lowest recommendation of two minutes counts, so a spike or a starting JVM adds nothing.
    scaleUp: {stabilizationWindowSeconds: 120}
    scaleDown: {stabilizationWindowSeconds: 300}
