# The operator labels the leading pod, so this Service reaches the leader alone.
apiVersion: v1
kind: Service
metadata:
  name: coordinator
spec:
  selector:
    leader.leasehold.dev/coordinator: "true"
  ports:
    - {port: 80, targetPort: 8080}
