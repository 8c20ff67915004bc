# The replicas that answer /detect and Rasa's API, and pass on the rest. They need no database.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: intentry-detect
spec:
  selector:
    matchLabels:
      app.kubernetes.io/component: detect
  template:
    metadata:
      labels:
        app.kubernetes.io/component: detect
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/component: detect
      containers:
        - name: intentry
          args: [--role, detect, --host, 0.0.0.0, --port, "3000", --workers, "2"]
          resources:
            requests: { cpu: "2", memory: 1Gi }
            limits: { memory: 1Gi }
          volumeMounts:
            - { name: data, mountPath: /data, readOnly: true }
            - { name: tmp, mountPath: /tmp }
---
apiVersion: v1
kind: Service
metadata:
  name: intentry-detect
  labels:
    app.kubernetes.io/component: detect
spec:
  selector:
    app.kubernetes.io/component: detect
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: intentry-detect
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: detect
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: intentry-detect
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: intentry-detect }
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 60 }
