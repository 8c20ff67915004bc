# Needs one GPU. The worker trains, discovers and names on it, and /detect scales on CPUs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: intentry
resources:
  - ../../base
components:
  - ../../components/own-volume
  # - ../../components/gateway
  # - ../../components/object-store
  # - ../../components/no-prometheus
images:
  - name: intentry
    newName: registry.example.com/intentry-gpu
    newTag: 0.1.0
patches:
  - path: gpu.patch.yaml
    target: { kind: Deployment, name: intentry-worker }
