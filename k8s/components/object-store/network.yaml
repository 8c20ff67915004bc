apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: intentry-object-store
  labels:
    app.kubernetes.io/name: intentry
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: intentry
  policyTypes: [Egress]
  egress:
    - ports:
        - port: 443 # or your store's
