# Three nodes. Set the image, and first make two secrets:
#   entente-raft    ca.crt, tls.crt and tls.key; the certificate is for the three names in ENTENTE_CLUSTER, and for entente-http
#   entente-tokens  tokens, the file of "entente token create"
# SDKs connect to entente-0.entente:7440,entente-1.entente:7440,entente-2.entente:7440.
# Every port has TLS, so clients need ca.crt. A renewed secret is taken up without a restart.
apiVersion: v1
kind: Service
metadata: {name: entente}
spec:
  clusterIP: None
  # No node is ready before they have found one another.
  publishNotReadyAddresses: true
  selector: {app: entente}
  ports:
    - {name: sdk, port: 7440}
    - {name: http, port: 7441}
    - {name: raft, port: 7442}
---
apiVersion: v1
kind: Service
metadata: {name: entente-http}
spec:
  selector: {app: entente}
  ports:
    - {name: http, port: 7441}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: entente}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app: entente}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: entente}
spec:
  serviceName: entente
  replicas: 3
  podManagementPolicy: Parallel
  selector: {matchLabels: {app: entente}}
  template:
    metadata: {labels: {app: entente}}
    spec:
      # The variables that Kubernetes makes for a service named entente would pass for settings.
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, fsGroup: 7440, fsGroupChangePolicy: OnRootMismatch}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector: {matchLabels: {app: entente}}
      containers:
        - name: entente
          image: entente:2.0.0
          env:
            - name: ENTENTE_NODE
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: ENTENTE_CLUSTER
              value: entente-0=entente-0.entente:7442,entente-1=entente-1.entente:7442,entente-2=entente-2.entente:7442
            - {name: ENTENTE_CLUSTER_CA, value: /raft/ca.crt}
            - {name: ENTENTE_CLUSTER_CERT, value: /raft/tls.crt}
            - {name: ENTENTE_CLUSTER_KEY, value: /raft/tls.key}
            - {name: ENTENTE_TLS_CERT, value: /raft/tls.crt}
            - {name: ENTENTE_TLS_KEY, value: /raft/tls.key}
            - {name: ENTENTE_TOKENS, value: /tokens/tokens}
          ports:
            - {name: sdk, containerPort: 7440}
            - {name: http, containerPort: 7441}
            - {name: raft, containerPort: 7442}
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 1Gi}
          # It goes on serving until entente-http has dropped it.
          lifecycle: {preStop: {exec: {command: [sleep, "5"]}}}
          startupProbe: {httpGet: {path: /health/live, port: http, scheme: HTTPS}, periodSeconds: 2, failureThreshold: 150}
          livenessProbe: {httpGet: {path: /health/live, port: http, scheme: HTTPS}, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /health/ready, port: http, scheme: HTTPS}, periodSeconds: 2}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: raft, mountPath: /raft, readOnly: true}
            - {name: tokens, mountPath: /tokens, readOnly: true}
      volumes:
        - {name: raft, secret: {secretName: entente-raft}}
        - {name: tokens, secret: {secretName: entente-tokens}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 20Gi}}
