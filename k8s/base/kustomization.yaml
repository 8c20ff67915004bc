# Apply an overlay, not this folder. docs/deployment.md lists what to create first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: intentry
labels:
  - pairs:
      app.kubernetes.io/name: intentry
    includeSelectors: true
resources:
  - storage.yaml
  - detect.yaml
  - worker.yaml
  - ingress.yaml
  - network.yaml
  - discover.yaml
  - service-monitor.yaml
  - alerts.yaml
patches:
  - path: serving.patch.yaml
    target:
      kind: Deployment
  - target: { group: monitoring.coreos.com }
    patch: | # kube-prometheus-stack selects only what carries the name of its Helm release
      - { op: add, path: /metadata/labels, value: { release: kube-prometheus-stack } }
configMapGenerator:
  - name: intentry
    literals:
      - INTENTRY_DEVICE=cpu
      - INTENTRY_WORKER_URL=http://intentry-worker
      - INTENTRY_STORAGE_URL=/data/storage
      - INTENTRY_DATA_DIR=/tmp/intentry
      - INTENTRY_DRAIN_SECONDS=2
      - HOME=/tmp
      - XDG_CACHE_HOME=/data/cache
  - name: intentry-dashboard
    files:
      - intentry.json=dashboard.json
    options:
      disableNameSuffixHash: true
      labels:
        grafana_dashboard: "1"
