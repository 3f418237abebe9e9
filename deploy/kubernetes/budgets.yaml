# A node drain takes one replica of each at a time.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: nats }
spec: { maxUnavailable: 1, selector: { matchLabels: { app: nats } } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: proxy }
spec: { maxUnavailable: 1, selector: { matchLabels: { app: proxy } } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: ingest }
spec: { maxUnavailable: 1, selector: { matchLabels: { app: ingest } } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: evidence }
spec: { maxUnavailable: 1, selector: { matchLabels: { app: evidence } } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: dispatch }
spec: { maxUnavailable: 1, selector: { matchLabels: { app: dispatch } } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: subscriptions }
spec: { maxUnavailable: 1, selector: { matchLabels: { app: subscriptions } } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: receipts }
spec: { maxUnavailable: 1, selector: { matchLabels: { app: receipts } } }
