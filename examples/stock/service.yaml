apiVersion: v1
kind: Service
metadata:
  name: stock
spec:
  selector: {app: stock}
  ports:
    - {port: 80, targetPort: 8080}
