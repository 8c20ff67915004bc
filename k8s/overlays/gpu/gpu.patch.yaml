# One GPU for each pod that runs a model. NVIDIA's GPU Operator sets the node label.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      nodeSelector:
        nvidia.com/gpu.present: "true"
      tolerations:
        - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
      containers:
        - name: intentry
          resources:
            limits:
              nvidia.com/gpu: 1
