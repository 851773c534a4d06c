# The sidecars elect one of the pods whose application answers the probe.
apiVersion: leasehold.dev/v1alpha1
kind: DistributedLock
metadata:
  name: coordinator
spec:
  leader:
    probe: {port: 8080, path: /healthz}
