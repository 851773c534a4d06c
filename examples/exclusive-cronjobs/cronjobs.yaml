# concurrencyPolicy keeps a CronJob from overlapping itself. The lock keeps these two from overlapping each other.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: backup
spec:
  schedule: "0 2 * * *"
  jobTemplate:
    spec:
      template:
        metadata:
          labels:
            app: backup
            leasehold.dev/inject: "true"
          annotations:
            leasehold.dev/locks: maintenance
        spec:
          securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}
          restartPolicy: Never
          containers:
            - name: app
              image: docker.io/library/busybox:1.37
              command: [/leasehold/run, maintenance, --wait, 30m, --]
              args: [sh, -c, 'echo "backup begins"; sleep 5; echo "backup ends"']
              securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: vacuum
spec:
  schedule: "15 2 * * *"
  jobTemplate:
    spec:
      template:
        metadata:
          labels:
            app: vacuum
            leasehold.dev/inject: "true"
          annotations:
            leasehold.dev/locks: maintenance
        spec:
          securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}
          restartPolicy: Never
          containers:
            - name: app
              image: docker.io/library/busybox:1.37
              command: [/leasehold/run, maintenance, --wait, 30m, --]
              args: [sh, -c, 'echo "vacuum begins"; sleep 5; echo "vacuum ends"']
              securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
