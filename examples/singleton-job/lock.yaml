# With an empty spec, the operator provisions a Redis for the lock.
apiVersion: leasehold.dev/v1alpha1
kind: DistributedLock
metadata:
  name: singleton-job
spec: {}
