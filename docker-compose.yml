# Each service in its own container. docs/deployment.md explains it.

x-service: &service
  image: hookwell
  pull_policy: never
  restart: unless-stopped
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  stop_grace_period: 25s
  depends_on:
    nats: { condition: service_healthy }
    postgres: { condition: service_healthy }
  healthcheck:
    test: [CMD, wget, -q, -O, /dev/null, 'http://127.0.0.1:8473/readyz']
    interval: 5s
    timeout: 4s
    start_period: 60s

x-settings: &settings
  HOOKWELL_NATS_URL_FILE: /run/secrets/hookwell/nats-url
  HOOKWELL_PUBLIC_URL: ${HOOKWELL_PUBLIC_URL:-http://127.0.0.1:8470}
  HOOKWELL_API_URL: ${HOOKWELL_API_URL:-http://127.0.0.1:8471}
  HOOKWELL_RUNS_URL: ${HOOKWELL_API_URL:-http://127.0.0.1:8471}
  HOOKWELL_ALLOW_TARGETS: ${HOOKWELL_ALLOW_TARGETS:-}
  OTEL_EXPORTER_OTLP_ENDPOINT: ${OTEL_EXPORTER_OTLP_ENDPOINT:-}
  OTEL_EXPORTER_OTLP_HEADERS: ${OTEL_EXPORTER_OTLP_HEADERS:-}
  OTEL_SERVICE_NAME: ${OTEL_SERVICE_NAME:-}
  OTEL_TRACES_SAMPLER: ${OTEL_TRACES_SAMPLER:-}
  OTEL_TRACES_SAMPLER_ARG: ${OTEL_TRACES_SAMPLER_ARG:-}

services:
  # Runs first, and ends. It is root only to write to new volumes.
  secrets:
    image: hookwell
    build: .
    pull_policy: build
    user: '0'
    network_mode: none
    command:
      - secrets
      - /secrets
      - --readable
      - --nats-url=nats://nats:4222
      - --database-url=postgres://postgres:5432/hookwell
    volumes:
      - admin-secrets:/secrets/admin
      - postgres-secrets:/secrets/postgres
      - nats-secrets:/secrets/nats
      - ingest-secrets:/secrets/ingest
      - evidence-secrets:/secrets/evidence
      - dispatch-secrets:/secrets/dispatch
      - subscriptions-secrets:/secrets/subscriptions
      - receipts-secrets:/secrets/receipts

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    stop_grace_period: 60s
    shm_size: 256m
    # An error's detail can quote a row.
    command: [postgres, --shared_buffers=256MB, --max_wal_size=2GB, --log_error_verbosity=terse]
    environment:
      POSTGRES_DB: hookwell
      POSTGRES_PASSWORD_FILE: /docker-entrypoint-initdb.d/password
    depends_on:
      secrets: { condition: service_completed_successfully }
    volumes:
      - postgres-secrets:/docker-entrypoint-initdb.d:ro
      - postgres-data:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which the server that sets the database up does not listen on.
      test: [CMD, pg_isready, -q, -h, 127.0.0.1, -U, postgres]
      interval: 3s
      start_period: 120s

  nats:
    image: nats:2.15-alpine
    restart: unless-stopped
    command: [nats-server, --config, /etc/nats/conf/nats.conf]
    depends_on:
      secrets: { condition: service_completed_successfully }
    ports: ['127.0.0.1:4222:4222']
    volumes:
      - ./deploy/nats:/etc/nats/conf:ro
      - nats-secrets:/etc/nats/secrets:ro
      - nats-data:/data
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, 'http://127.0.0.1:8222/healthz']
      interval: 3s
      start_period: 120s

  ingest:
    <<: *service
    command: [serve, ingest]
    environment:
      <<: *settings
      HOOKWELL_KEK_PRIVATE_FILE: /run/secrets/hookwell/kek.private.pem
      # Its port is not published, so only the proxy reaches it.
      HOOKWELL_TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
    depends_on:
      nats: { condition: service_healthy }
    # Large bodies wait in /tmp until they are verified.
    volumes: ['ingest-secrets:/run/secrets/hookwell:ro', /tmp]

  evidence:
    <<: *service
    command: [serve, evidence]
    environment:
      <<: *settings
      HOOKWELL_DATABASE_URL_FILE: /run/secrets/hookwell/database-url
      HOOKWELL_KEK_PRIVATE_FILE: /run/secrets/hookwell/kek.private.pem
      HOOKWELL_LEDGER_KEY_FILE: /run/secrets/hookwell/ledger.private.pem
    volumes: ['evidence-secrets:/run/secrets/hookwell:ro']

  dispatch:
    <<: *service
    command: [serve, dispatch]
    environment:
      <<: *settings
      HOOKWELL_DATABASE_URL_FILE: /run/secrets/hookwell/database-url
      HOOKWELL_KEK_PRIVATE_FILE: /run/secrets/hookwell/kek.private.pem
    volumes: ['dispatch-secrets:/run/secrets/hookwell:ro']

  subscriptions:
    <<: *service
    command: [serve, subscriptions]
    environment:
      <<: *settings
      HOOKWELL_DATABASE_URL_FILE: /run/secrets/hookwell/database-url
      HOOKWELL_KEK_PUBLIC_FILE: /run/secrets/hookwell/kek.public.pem
      HOOKWELL_OPERATOR_TOKEN_FILE: /run/secrets/hookwell/operator.token
      HOOKWELL_OIDC_ISSUER: ${HOOKWELL_OIDC_ISSUER:-}
      HOOKWELL_OIDC_CLIENT_ID: ${HOOKWELL_OIDC_CLIENT_ID:-}
      HOOKWELL_OIDC_CLIENT_SECRET: ${HOOKWELL_OIDC_CLIENT_SECRET:-}
    volumes: ['subscriptions-secrets:/run/secrets/hookwell:ro']

  receipts:
    <<: *service
    command: [serve, receipts]
    environment:
      <<: *settings
      HOOKWELL_DATABASE_URL_FILE: /run/secrets/hookwell/database-url
    volumes: ['receipts-secrets:/run/secrets/hookwell:ro']

  proxy:
    image: caddy:2-alpine
    restart: unless-stopped
    command: [caddy, run, --config, /etc/caddy/Caddyfile, --adapter, caddyfile]
    depends_on:
      ingest: { condition: service_healthy }
    ports:
      - '8470:8470'
      - '127.0.0.1:8471:8471'
    volumes:
      - ./deploy/proxy:/etc/caddy:ro
      - proxy-data:/data
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, 'http://127.0.0.1:8471/proxyz']
      interval: 5s

volumes:
  admin-secrets:
  postgres-secrets:
  nats-secrets:
  ingest-secrets:
  evidence-secrets:
  dispatch-secrets:
  subscriptions-secrets:
  receipts-secrets:
  postgres-data:
  nats-data:
  proxy-data:
