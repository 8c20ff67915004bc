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
    newName: registry.example.com/intentry
    newTag: 0.1.0
