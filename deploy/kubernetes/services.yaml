apiVersion: v1
kind: Service
metadata: { name: ingest }
spec:
  selector: { app: ingest }
  # The proxy holds webhooks until `metrics` answers.
  ports: [{ name: gateway, port: 8470 }, { name: metrics, port: 8473 }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: ingest, labels: { app.kubernetes.io/name: hookwell } }
spec:
  replicas: 2
  selector: { matchLabels: { app: ingest } }
  template:
    metadata: { labels: { app: ingest, app.kubernetes.io/name: hookwell } }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, fsGroup: 1000, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: hookwell
          image: hookwell
          args: [serve, ingest]
          envFrom: [{ configMapRef: { name: hookwell-settings } }]
          env:
            - { name: HOOKWELL_KEK_PRIVATE_FILE, value: /run/secrets/hookwell/kek.private.pem }
          ports: [{ name: metrics, containerPort: 8473 }]
          readinessProbe: { httpGet: { path: /readyz, port: 8473 }, periodSeconds: 5, timeoutSeconds: 4 }
          livenessProbe: { httpGet: { path: /healthz, port: 8473 }, timeoutSeconds: 5, failureThreshold: 6 }
          # Lets the pod leave the Service before it stops listening.
          lifecycle: { preStop: { exec: { command: [sleep, '5'] } } }
          resources: { requests: { cpu: 100m, memory: 256Mi } }
          securityContext:
            { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
          volumeMounts: [{ name: secrets, mountPath: /run/secrets/hookwell }, { name: tmp, mountPath: /tmp }]
      volumes:
        - { name: secrets, secret: { secretName: hookwell-ingest-secrets } }
        # Large bodies wait here until they are verified.
        - { name: tmp, emptyDir: {} }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: evidence, labels: { app.kubernetes.io/name: hookwell } }
spec:
  replicas: 2
  selector: { matchLabels: { app: evidence } }
  template:
    metadata: { labels: { app: evidence, app.kubernetes.io/name: hookwell } }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, fsGroup: 1000, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: hookwell
          image: hookwell
          args: [serve, evidence]
          envFrom: [{ configMapRef: { name: hookwell-settings } }]
          env:
            - { name: HOOKWELL_DATABASE_URL_FILE, value: /run/secrets/hookwell/database-url }
            - { name: HOOKWELL_KEK_PRIVATE_FILE, value: /run/secrets/hookwell/kek.private.pem }
            - { name: HOOKWELL_LEDGER_KEY_FILE, value: /run/secrets/hookwell/ledger.private.pem }
          ports: [{ name: metrics, containerPort: 8473 }]
          readinessProbe: { httpGet: { path: /readyz, port: 8473 }, periodSeconds: 5, timeoutSeconds: 4 }
          livenessProbe: { httpGet: { path: /healthz, port: 8473 }, timeoutSeconds: 5, failureThreshold: 6 }
          resources: { requests: { cpu: 100m, memory: 256Mi } }
          securityContext:
            { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
          volumeMounts: [{ name: secrets, mountPath: /run/secrets/hookwell }]
      volumes: [{ name: secrets, secret: { secretName: hookwell-evidence-secrets } }]
---
apiVersion: v1
kind: Service
metadata: { name: dispatch }
spec:
  selector: { app: dispatch }
  ports: [{ port: 8472 }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: dispatch, labels: { app.kubernetes.io/name: hookwell } }
spec:
  replicas: 2
  selector: { matchLabels: { app: dispatch } }
  template:
    metadata: { labels: { app: dispatch, app.kubernetes.io/name: hookwell } }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, fsGroup: 1000, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: hookwell
          image: hookwell
          args: [serve, dispatch]
          envFrom: [{ configMapRef: { name: hookwell-settings } }]
          env:
            - { name: HOOKWELL_DATABASE_URL_FILE, value: /run/secrets/hookwell/database-url }
            - { name: HOOKWELL_KEK_PRIVATE_FILE, value: /run/secrets/hookwell/kek.private.pem }
          ports: [{ name: metrics, containerPort: 8473 }]
          readinessProbe: { httpGet: { path: /readyz, port: 8473 }, periodSeconds: 5, timeoutSeconds: 4 }
          livenessProbe: { httpGet: { path: /healthz, port: 8473 }, timeoutSeconds: 5, failureThreshold: 6 }
          # Lets the pod leave the Service before it stops listening.
          lifecycle: { preStop: { exec: { command: [sleep, '5'] } } }
          resources: { requests: { cpu: 100m, memory: 256Mi } }
          securityContext:
            { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
          volumeMounts: [{ name: secrets, mountPath: /run/secrets/hookwell }]
      volumes: [{ name: secrets, secret: { secretName: hookwell-dispatch-secrets } }]
---
apiVersion: v1
kind: Service
metadata: { name: subscriptions }
spec:
  selector: { app: subscriptions }
  ports: [{ port: 8471 }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: subscriptions, labels: { app.kubernetes.io/name: hookwell } }
spec:
  replicas: 2
  selector: { matchLabels: { app: subscriptions } }
  template:
    metadata: { labels: { app: subscriptions, app.kubernetes.io/name: hookwell } }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, fsGroup: 1000, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: hookwell
          image: hookwell
          args: [serve, subscriptions]
          envFrom: [{ configMapRef: { name: hookwell-settings } }]
          env:
            - { name: HOOKWELL_DATABASE_URL_FILE, value: /run/secrets/hookwell/database-url }
            - { name: HOOKWELL_KEK_PUBLIC_FILE, value: /run/secrets/hookwell/kek.public.pem }
            - { name: HOOKWELL_OPERATOR_TOKEN_FILE, value: /run/secrets/hookwell/operator.token }
          ports: [{ name: metrics, containerPort: 8473 }]
          readinessProbe: { httpGet: { path: /readyz, port: 8473 }, periodSeconds: 5, timeoutSeconds: 4 }
          livenessProbe: { httpGet: { path: /healthz, port: 8473 }, timeoutSeconds: 5, failureThreshold: 6 }
          # Lets the pod leave the Service before it stops listening.
          lifecycle: { preStop: { exec: { command: [sleep, '5'] } } }
          resources: { requests: { cpu: 100m, memory: 256Mi } }
          securityContext:
            { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
          volumeMounts: [{ name: secrets, mountPath: /run/secrets/hookwell }]
      volumes: [{ name: secrets, secret: { secretName: hookwell-subscriptions-secrets } }]
---
apiVersion: v1
kind: Service
metadata: { name: receipts }
spec:
  selector: { app: receipts }
  ports: [{ port: 8471 }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: receipts, labels: { app.kubernetes.io/name: hookwell } }
spec:
  replicas: 2
  selector: { matchLabels: { app: receipts } }
  template:
    metadata: { labels: { app: receipts, app.kubernetes.io/name: hookwell } }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, fsGroup: 1000, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: hookwell
          image: hookwell
          args: [serve, receipts]
          envFrom: [{ configMapRef: { name: hookwell-settings } }]
          env:
            - { name: HOOKWELL_DATABASE_URL_FILE, value: /run/secrets/hookwell/database-url }
          ports: [{ name: metrics, containerPort: 8473 }]
          readinessProbe: { httpGet: { path: /readyz, port: 8473 }, periodSeconds: 5, timeoutSeconds: 4 }
          livenessProbe: { httpGet: { path: /healthz, port: 8473 }, timeoutSeconds: 5, failureThreshold: 6 }
          # Lets the pod leave the Service before it stops listening.
          lifecycle: { preStop: { exec: { command: [sleep, '5'] } } }
          resources: { requests: { cpu: 100m, memory: 256Mi } }
          securityContext:
            { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
          volumeMounts: [{ name: secrets, mountPath: /run/secrets/hookwell }]
      volumes: [{ name: secrets, secret: { secretName: hookwell-receipts-secrets } }]
