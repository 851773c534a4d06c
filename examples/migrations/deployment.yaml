# Each replica runs the migration tool before it starts, but never two at once. The later ones find nothing to do.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  replicas: 3
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels:
        app: shop
        leasehold.dev/inject: "true"
      annotations:
        leasehold.dev/locks: migrations
    spec:
      securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}
      initContainers:
        - name: migrate
          image: docker.io/library/busybox:1.37
          command: [/leasehold/run, migrations, --wait, 10m, --]
          args: [sh, -c, 'echo "migration begins"; sleep 3; echo "migration ends"']
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
      containers:
        - name: app
          image: docker.io/library/busybox:1.37
          command: [sh, -c, 'echo serving; trap exit TERM; sleep infinity & wait']
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
