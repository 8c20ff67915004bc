apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: intentry
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      app.kubernetes.io/name: intentry
  endpoints:
    - port: http
      path: /metrics
      interval: 15s
      authorization:
        credentials: { name: intentry, key: metrics-key }
