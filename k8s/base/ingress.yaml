apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: intentry
  annotations: # for ingress-nginx: Intentry enforces its own limits, and streams uploads
    nginx.ingress.kubernetes.io/proxy-body-size: "0"
    nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "330"
    nginx.ingress.kubernetes.io/use-regex: "true"
spec:
  tls:
    - hosts: [intentry.example.com]
      secretName: intentry-tls
  rules:
    - host: intentry.example.com
      http:
        paths:
          - path: /detect
            pathType: Exact
            backend: &detect
              service: { name: intentry-detect, port: { name: http } }
          - { path: /model/parse, pathType: Exact, backend: *detect }
          - { path: /status, pathType: Exact, backend: *detect }
          - { path: /version, pathType: Exact, backend: *detect }
          - path: /bots/[^/]+/(detect|model/parse|status|version)$
            pathType: ImplementationSpecific
            backend: *detect
          - path: /
            pathType: Prefix
            backend:
              service: { name: intentry-worker, port: { name: http } }
