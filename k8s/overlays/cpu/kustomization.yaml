apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: intentry
resources:
  - ../../base
images:
  - name: intentry
    newName: registry.example.com/intentry
    newTag: 0.1.0
configMapGenerator:
  - name: intentry
    behavior: merge
    literals:
      - INTENTRY_DEVICE=cpu
