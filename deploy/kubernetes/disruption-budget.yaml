apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: duly
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: duly}
