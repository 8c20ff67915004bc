# Many ReadWriteMany drivers ignore fsGroup, and leave a new volume to root. This hands it over.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: intentry-worker
      spec:
        template:
          spec:
            initContainers:
              - name: own-volume
                image: intentry
                # A volume that refuses may be writable anyway. If it is not, the worker says so.
                command: [sh, -c, "chown 1034:1034 /data || true"]
                resources:
                  requests: { cpu: 10m, memory: 32Mi }
                  limits: { memory: 32Mi }
                volumeMounts:
                  - { name: data, mountPath: /data }
                securityContext:
                  runAsUser: 0
                  runAsNonRoot: false
                  allowPrivilegeEscalation: false
                  readOnlyRootFilesystem: true
                  capabilities: { drop: [ALL], add: [CHOWN] }
