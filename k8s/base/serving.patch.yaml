# What the detect and worker Deployments have in common.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    spec:
      terminationGracePeriodSeconds: 330 # /discover has 300 s
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1034
        runAsGroup: 1034
        fsGroup: 1034
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: intentry
          image: intentry
          command: # the server starts empty, unless you have put a trained bundle on the volume
            - sh
            - -c
            - if test -e /data/model; then export INTENTRY_MODEL=/data/model; fi; exec intentry serve "$@"
            - sh
          ports:
            - { name: http, containerPort: 3000 }
          envFrom:
            - configMapRef:
                name: intentry
          env:
            - name: INTENTRY_CLIENT_KEYS
              valueFrom:
                secretKeyRef: { name: intentry, key: client-keys }
            - name: INTENTRY_ADMIN_KEYS
              valueFrom:
                secretKeyRef: { name: intentry, key: admin-keys }
            - name: INTENTRY_METRICS_KEYS
              valueFrom:
                secretKeyRef: { name: intentry, key: metrics-key }
          startupProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 90
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 4
          livenessProbe:
            httpGet: { path: /livez, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            preStop: # keep serving until the ingress has stopped sending requests here
              exec:
                command: [sleep, "10"]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: intentry
        - name: tmp
          emptyDir: {}
