# One policy for any number of products: each key is a lock of its own.
apiVersion: leasehold.dev/v1alpha1
kind: DistributedLock
metadata:
  name: stock
spec:
  lease:
    maxHold: 10s
