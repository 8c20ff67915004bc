# Needs two GPUs: as `gpu`, where the image and the components are set, with /detect on the second.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: intentry
resources:
  - ../gpu
replacements: # the worker's way to get a GPU
  - source: { name: intentry-worker, kind: Deployment, fieldPath: spec.strategy }
    targets:
      - select: &detect { name: intentry-detect, kind: Deployment }
        fieldPaths: [spec.strategy]
  - source: { name: intentry-worker, kind: Deployment, fieldPath: spec.template.spec.nodeSelector }
    targets:
      - { select: *detect, fieldPaths: [spec.template.spec.nodeSelector], options: { create: true } }
  - source: { name: intentry-worker, kind: Deployment, fieldPath: spec.template.spec.tolerations }
    targets:
      - { select: *detect, fieldPaths: [spec.template.spec.tolerations], options: { create: true } }
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: intentry-detect
      spec:
        replicas: 1 # a GPU each. With two or more, /detect goes on through a rollout.
        template:
          spec:
            containers:
              - name: intentry
                env:
                  - { name: INTENTRY_DEVICE, value: cuda }
                resources: # each process also holds CUDA's libraries
                  requests: { memory: 6Gi }
                  limits: { memory: 6Gi, nvidia.com/gpu: 1 }
  - patch: | # CPU use says little of a GPU's load, and further pods would wait for GPUs
      $patch: delete
      apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: { name: intentry-detect }
