# The detect replicas pass every other route on to a worker. docs/deployment.md says what a proxy needs.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: intentry
spec:
  ingressClassName: traefik # one that `kubectl get ingressclass` lists
  tls:
    - hosts: [intentry.example.com]
      secretName: intentry-tls
  rules:
    - host: intentry.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: intentry-detect, port: { name: http } }
