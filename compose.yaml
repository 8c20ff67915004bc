# Intentry with PostgreSQL, Prometheus and Grafana on one machine. See docs/deployment.md.
name: intentry

services:
  intentry:
    image: intentry:latest
    pull_policy: never # `make image` builds it
    restart: unless-stopped
    stop_grace_period: 330s # /discover has 300 s
    depends_on:
      postgres: { condition: service_healthy }
    environment:
      INTENTRY_CLIENT_KEYS: ${INTENTRY_CLIENT_KEYS:?set it in .env}
      INTENTRY_ADMIN_KEYS: ${INTENTRY_ADMIN_KEYS:?set it in .env}
      INTENTRY_METRICS_KEYS: ${METRICS_KEY:?set it in .env}
      INTENTRY_DATABASE_URL: postgresql://intentry@postgres/intentry
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      XDG_CACHE_HOME: /data/cache # downloaded models
    ports: ["${INTENTRY_ADDRESS:-127.0.0.1}:3000:3000"]
    volumes: [intentry:/data]
    healthcheck:
      test: [CMD, curl, --fail, --silent, http://localhost:3000/readyz]
      start_period: 3m
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]

  postgres:
    image: postgres:18
    restart: unless-stopped
    environment:
      POSTGRES_USER: intentry
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: [postgres:/var/lib/postgresql]
    healthcheck:
      test: [CMD, pg_isready, --host, localhost, --username, intentry]
      interval: 5s
      retries: 24

  prometheus:
    image: prom/prometheus:v3.16.0
    restart: unless-stopped
    entrypoint: [sh, -c]
    command: # a PrometheusRule's spec is a plain rule file
      - >-
        sed '1,/^spec:/d' /etc/prometheus/alerts.yaml > /prometheus/rules.yaml &&
        exec prometheus --config.file=/etc/prometheus/intentry.yaml --storage.tsdb.path=/prometheus
    configs:
      - { source: prometheus, target: /etc/prometheus/intentry.yaml }
      - { source: alerts, target: /etc/prometheus/alerts.yaml }
    ports: ["127.0.0.1:9090:9090"]
    volumes: [prometheus:/prometheus]

  grafana:
    image: grafana/grafana:13.3.1
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it in .env}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/intentry.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    configs:
      - { source: data-sources, target: /etc/grafana/provisioning/datasources/intentry.yaml }
      - { source: dashboards, target: /etc/grafana/provisioning/dashboards/intentry.yaml }
      - { source: dashboard, target: /etc/grafana/dashboards/intentry.json }
    ports: ["127.0.0.1:3001:3000"]
    volumes: [grafana:/var/lib/grafana]

configs:
  alerts: { file: k8s/base/alerts.yaml }
  dashboard: { file: k8s/base/dashboard.json }
  prometheus:
    content: |
      global: { scrape_interval: 15s }
      rule_files: [/prometheus/rules.yaml]
      scrape_configs:
        - job_name: intentry
          authorization: { credentials: "${METRICS_KEY}" }
          static_configs: [{ targets: ["intentry:3000"] }]
  data-sources:
    content: |
      apiVersion: 1
      datasources:
        - { name: Prometheus, type: prometheus, access: proxy, url: "http://prometheus:9090", isDefault: true }
  dashboards:
    content: |
      apiVersion: 1
      providers:
        - { name: intentry, options: { path: /etc/grafana/dashboards } }

volumes:
  intentry:
  postgres:
  prometheus:
  grafana:
