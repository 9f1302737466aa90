apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkout
spec:
  replicas: 6
  selector:
    matchLabels: {app: checkout}
  template:
    metadata:
      labels: {app: checkout}
    spec:
      containers:
      - name: app
        image: example.com/checkout:4
        ports:
        - containerPort: 8080
        livenessProbe:
          # This path also asks the database.
          httpGet: {path: /actuator/health, port: 8080}
          initialDelaySeconds: 50
        readinessProbe:
          httpGet: {path: /ready, port: 8080}
          periodSeconds: 5
