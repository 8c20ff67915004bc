# For a cluster without the Prometheus Operator, where its two kinds cannot be applied.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: { group: monitoring.coreos.com }
    patch: |
      $patch: delete
      apiVersion: monitoring.coreos.com/v1
      kind: any
      metadata: { name: any }
