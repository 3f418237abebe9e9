apiVersion: v1
kind: Service
metadata: { name: nats }
spec:
  clusterIP: None
  # The servers must find each other before any of them can be ready.
  publishNotReadyAddresses: true
  selector: { app: nats }
  ports:
    - { name: client, port: 4222 }
    - { name: cluster, port: 6222 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: nats }
spec:
  serviceName: nats
  replicas: 3
  podManagementPolicy: Parallel
  selector: { matchLabels: { app: nats } }
  template:
    metadata: { labels: { app: nats } }
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 60
      securityContext: { runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000, seccompProfile: { type: RuntimeDefault } }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: { matchLabels: { app: nats } }
      containers:
        - name: nats
          image: nats:2.15-alpine
          command:
            - nats-server
            - --config=/etc/nats/conf/cluster.conf
            - --routes=nats://route:$(ROUTE_PASSWORD)@nats-0.nats:6222,nats://route:$(ROUTE_PASSWORD)@nats-1.nats:6222,nats://route:$(ROUTE_PASSWORD)@nats-2.nats:6222
          env:
            - { name: POD_NAME, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
            - {
                name: ROUTE_PASSWORD,
                valueFrom: { secretKeyRef: { name: hookwell-nats-secrets, key: route-password } },
              }
          ports:
            - { name: client, containerPort: 4222 }
            - { name: cluster, containerPort: 6222 }
          readinessProbe: { httpGet: { path: /healthz, port: 8222 }, timeoutSeconds: 5 }
          # Lame duck mode: it hands over what it leads, and its clients move a few at a time.
          lifecycle: { preStop: { exec: { command: [nats-server, --signal, ldm=1] } } }
          resources: { requests: { cpu: 100m, memory: 256Mi } }
          securityContext:
            { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: conf, mountPath: /etc/nats/conf }
            - { name: secrets, mountPath: /etc/nats/secrets }
            - { name: data, mountPath: /data }
      volumes:
        - { name: conf, configMap: { name: hookwell-nats } }
        - { name: secrets, secret: { secretName: hookwell-nats-secrets } }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 10Gi } } }
