apiVersion: v2
name: leasehold
description: Distributed locks, schedules and leader election for the pods of a Kubernetes cluster
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
