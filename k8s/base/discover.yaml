# Each Monday, posts the log that your bot has left at /data/weekly-log, if any, in any log format.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: intentry-discover
spec:
  schedule: "0 5 * * 1"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 5
      template:
        metadata:
          labels:
            app.kubernetes.io/component: discover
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
                - >- # the file's digest as the key: the same log never becomes two jobs
                  test -e /data/weekly-log || { echo There is no /data/weekly-log.; exit; };
                  curl --silent --show-error --fail-with-body --request POST
                  --upload-file /data/weekly-log
                  --header "Authorization: Bearer ${ADMIN_KEYS%%,*}"
                  --header "Idempotency-Key: `sha256sum < /data/weekly-log | cut -c -64`"
                  http://intentry-worker/discover/jobs
              env:
                - name: ADMIN_KEYS
                  valueFrom:
                    secretKeyRef: { name: intentry, key: admin-keys }
              resources:
                requests: { cpu: 100m, memory: 64Mi }
                limits: { memory: 64Mi }
              volumeMounts:
                - { name: data, mountPath: /data, readOnly: true }
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
          volumes:
            - name: data
              persistentVolumeClaim:
                claimName: intentry
