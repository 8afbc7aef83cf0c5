apiVersion: v1
kind: Service
metadata:
  name: duly
spec:
  selector: {app.kubernetes.io/name: duly}
  ports:
    - {name: http, port: 7700, targetPort: http}
