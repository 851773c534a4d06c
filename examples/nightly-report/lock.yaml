# Every night, the sidecar of one pod calls its application.
apiVersion: leasehold.dev/v1alpha1
kind: DistributedLock
metadata:
  name: nightly-report
spec:
  schedule:
    cron: "30 4 * * *"
    timeZone: Europe/Berlin
    http: {port: 8080, path: /jobs/report}
    retries: 1
