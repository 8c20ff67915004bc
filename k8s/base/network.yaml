# Callers: this namespace, and those labelled intentry-access=true. Every pod may call a worker.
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
  egress:
    - ports:
        - { port: 53, protocol: UDP }
        - { port: 53, protocol: TCP }
    - to:
        - podSelector:
            matchLabels:
              app.kubernetes.io/component: worker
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
      app.kubernetes.io/component: worker
  policyTypes: [Egress]
  egress:
    - ports:
        - port: 5432 # PostgreSQL
        - port: 443 # training downloads its base models once
