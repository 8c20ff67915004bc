apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: intentry
resources:
  - ../../base
images:
  - name: intentry
    newName: registry.example.com/intentry-gpu
    newTag: 0.1.0
configMapGenerator:
  - name: intentry
    behavior: merge
    literals:
      - INTENTRY_DEVICE=cuda # a pod that finds no GPU fails, and does not fall back
patches:
  - path: gpu.patch.yaml
    target:
      kind: Deployment|Job
  - target: { kind: Deployment, name: intentry-detect }
    patch: | # each process also holds CUDA's libraries
      - { op: replace, path: /spec/template/spec/containers/0/resources/requests/memory, value: 6Gi }
      - { op: replace, path: /spec/template/spec/containers/0/resources/limits/memory, value: 6Gi }
