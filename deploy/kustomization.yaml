# A base to build on. It needs an image, the Secrets and a PostgreSQL: see docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: hookwell
resources:
  - kubernetes/nats.yaml
  - kubernetes/services.yaml
  - kubernetes/proxy.yaml
  - kubernetes/budgets.yaml
  - kubernetes/network.yaml
configMapGenerator:
  - name: hookwell-settings
    literals:
      - HOOKWELL_PUBLIC_URL=https://hooks.example.com
      - HOOKWELL_API_URL=http://127.0.0.1:8471
      - HOOKWELL_RUNS_URL=http://127.0.0.1:8471
      - HOOKWELL_STREAM_REPLICAS=3
      - HOOKWELL_TRUSTED_PROXIES=10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
      - HOOKWELL_NATS_URL_FILE=/run/secrets/hookwell/nats-url
  - name: hookwell-nats
    files: [nats/nats.conf, nats/cluster.conf]
  - name: hookwell-proxy
    files: [proxy/Caddyfile]
