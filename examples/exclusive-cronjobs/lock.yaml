apiVersion: leasehold.dev/v1alpha1
kind: DistributedLock
metadata:
  name: maintenance
spec: {}
