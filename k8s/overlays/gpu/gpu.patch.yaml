# One GPU for each pod. NVIDIA's GPU Operator sets the node label.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  strategy:
    rollingUpdate: # a new pod takes an old one's GPU, so no spare one is needed
      maxUnavailable: 1
      maxSurge: 0
  template:
    spec:
      nodeSelector:
        nvidia.com/gpu.present: "true"
      tolerations:
        - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
      containers:
        - name: intentry
          env:
            - { name: INTENTRY_DEVICE, value: cuda } # a pod that finds no GPU does not fall back
          resources:
            limits:
              nvidia.com/gpu: 1
