# Three replicas, of which one works and two wait to take over.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: singleton-job
spec:
  replicas: 3
  selector:
    matchLabels: {app: singleton-job}
  template:
    metadata:
      labels:
        app: singleton-job
        leasehold.dev/inject: "true"
      annotations:
        leasehold.dev/locks: singleton-job
    spec:
      securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: app
          image: docker.io/library/busybox:1.37
          command: [/leasehold/run, singleton-job, --wait, forever, --]
          args: [sh, -c, 'while true; do echo "working with token $LEASEHOLD_TOKEN"; sleep 1; done']
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
