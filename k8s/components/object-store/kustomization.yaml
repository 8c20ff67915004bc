# S3 in place of the ReadWriteMany volume. The Secret `intentry-storage` holds INTENTRY_STORAGE_URL
# and the AWS_ variables.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - network.yaml
patches:
  - target: { kind: Deployment }
    patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: { name: any }
      spec:
        template:
          spec:
            volumes:
              - { name: data, persistentVolumeClaim: null, emptyDir: {} }
            containers:
              - name: intentry
                envFrom:
                  - configMapRef: { name: intentry }
                  - secretRef: { name: intentry-storage }
                env: # named, so that no pod starts without it and stores its files in itself
                  - name: INTENTRY_STORAGE_URL
                    valueFrom:
                      secretKeyRef: { name: intentry-storage, key: INTENTRY_STORAGE_URL }
  - patch: |
      $patch: delete
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: { name: intentry }
  - patch: | # it reads its log from the volume
      $patch: delete
      apiVersion: batch/v1
      kind: CronJob
      metadata: { name: intentry-discover }
