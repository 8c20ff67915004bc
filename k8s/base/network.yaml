# Callers: this namespace, and those labelled intentry-access=true. Detect replicas call nobody.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: intentry
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: intentry
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector: {}
        - namespaceSelector:
            matchLabels:
              intentry-access: "true"
      ports:
        - port: 3000
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: intentry-egress
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: intentry
    matchExpressions:
      - { key: app.kubernetes.io/component, operator: NotIn, values: [detect] }
  policyTypes: [Egress]
  egress:
    - ports:
        - { port: 53, protocol: UDP }
        - { port: 53, protocol: TCP }
        - port: 5432 # PostgreSQL
        - port: 443 # training downloads its base models once
    - to: # the weekly job posts to the worker
        - podSelector:
            matchLabels:
              app.kubernetes.io/component: worker
      ports:
        - port: 3000
