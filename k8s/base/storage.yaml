# Models, job files and download caches. The storage class must offer ReadWriteMany.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: intentry
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 50Gi
