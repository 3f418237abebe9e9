# What may reach each pod. Egress is open, since targets, vendors and PostgreSQL can be anywhere.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: services }
spec:
  podSelector: { matchLabels: { app.kubernetes.io/name: hookwell } }
  policyTypes: [Ingress]
  ingress:
    - from: [{ podSelector: { matchLabels: { app: proxy } } }]
      ports: [{ port: 8470 }, { port: 8471 }, { port: 8472 }]
    # Metrics and health, for the proxy and for Prometheus in any namespace.
    - from: [{ namespaceSelector: {} }]
      ports: [{ port: 8473 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: nats }
spec:
  podSelector: { matchLabels: { app: nats } }
  policyTypes: [Ingress]
  ingress:
    # Subscribers run in any namespace, and sign in.
    - from: [{ namespaceSelector: {} }]
      ports: [{ port: 4222 }]
    - from: [{ podSelector: { matchLabels: { app: nats } } }]
      ports: [{ port: 6222 }]
