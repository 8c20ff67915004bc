# Trains the first model. It leaves an existing one alone, so applying again is safe.
apiVersion: batch/v1
kind: Job
metadata:
  name: intentry-train
spec:
  backoffLimit: 2
  ttlSecondsAfterFinished: 600
  template:
    metadata:
      labels:
        app.kubernetes.io/component: train
    spec:
      restartPolicy: Never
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
          command:
            - sh
            - -c
            - >-
              test -f "$INTENTRY_MODEL/manifest.json" ||
              intentry train /examples/* --out "$INTENTRY_MODEL" --device "$INTENTRY_DEVICE"
              --namer "${NAMER:-default}"
          envFrom:
            - configMapRef:
                name: intentry
          resources:
            requests: { cpu: "2", memory: 12Gi }
            limits: { memory: 12Gi }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
            - { name: examples, mountPath: /examples, readOnly: true }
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
        - name: examples
          configMap:
            name: intentry-examples
