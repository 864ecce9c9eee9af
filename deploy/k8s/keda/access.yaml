apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: orchestrator
spec:
  secretTargetRef:
    - { parameter: token, name: vivavoce, key: VIVAVOCE_MONITOR_KEY }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: keda
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: orchestrator }
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: keda }
      ports:
        - port: 8000
