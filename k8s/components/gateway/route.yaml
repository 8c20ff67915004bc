apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: intentry
  labels:
    app.kubernetes.io/name: intentry
spec:
  parentRefs: # your Gateway's listener that ends TLS. It must allow routes from this namespace.
    - { name: gateway, namespace: gateway, sectionName: https }
  hostnames: [intentry.example.com]
  rules:
    - backendRefs:
        - { name: intentry-detect, port: 80 }
      timeouts:
        request: 1h # an upload's limit. Intentry ends other requests sooner itself.
