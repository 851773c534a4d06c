# The same lock on ZooKeeper. Apply it instead of ../lock.yaml: a lock's backend cannot be changed.
apiVersion: leasehold.dev/v1alpha1
kind: DistributedLock
metadata:
  name: singleton-job
spec:
  backend:
    zookeeper: {replicas: 1}
