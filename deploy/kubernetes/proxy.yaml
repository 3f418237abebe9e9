# Point an Ingress at `gateway`. Keep `api` behind whatever guards your internal tools.
apiVersion: v1
kind: Service
metadata: { name: proxy }
spec:
  selector: { app: proxy }
  ports:
    - { name: gateway, port: 8470 }
    - { name: api, port: 8471 }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: proxy }
spec:
  replicas: 2
  selector: { matchLabels: { app: proxy } }
  template:
    metadata: { labels: { app: proxy } }
    spec:
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: proxy
          image: caddy:2-alpine
          command: [caddy, run, --config, /etc/caddy/Caddyfile, --adapter, caddyfile]
          env:
            - { name: TRUSTED_PROXIES, value: private_ranges }
            - { name: XDG_CONFIG_HOME, value: /data }
          readinessProbe: { httpGet: { path: /proxyz, port: 8471 } }
          # Lets the pod leave the Service before it stops listening.
          lifecycle: { preStop: { exec: { command: [sleep, '5'] } } }
          resources: { requests: { cpu: 50m, memory: 64Mi } }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            # The image's binary is marked with this capability, and does not start without it.
            capabilities: { drop: [ALL], add: [NET_BIND_SERVICE] }
          volumeMounts:
            - { name: conf, mountPath: /etc/caddy }
            - { name: data, mountPath: /data }
      volumes:
        - { name: conf, configMap: { name: hookwell-proxy } }
        - { name: data, emptyDir: {} }
