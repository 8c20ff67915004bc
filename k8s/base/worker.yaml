# The replicas that run discovery, naming, jobs, retraining and review. They share the jobs.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: intentry-worker
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: worker
  template:
    metadata:
      labels:
        app.kubernetes.io/component: worker
    spec:
      containers:
        - name: intentry
          args: [--role, worker, --host, 0.0.0.0, --port, "3000"]
          env:
            - name: INTENTRY_DATABASE_URL
              valueFrom:
                secretKeyRef: { name: intentry, key: database-url }
          resources:
            requests: { cpu: "2", memory: 8Gi }
            limits: { memory: 16Gi } # for the first training, which converts FlanT5-large
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
---
apiVersion: v1
kind: Service
metadata:
  name: intentry-worker
  labels:
    app.kubernetes.io/component: worker
spec:
  selector:
    app.kubernetes.io/component: worker
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: intentry-worker
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: worker
