apiVersion: apps/v1
kind: Deployment
metadata:
  name: search
spec:
  replicas: 4
  selector:
    matchLabels: {app: search}
  template:
    metadata:
      labels: {app: search}
    spec:
      containers:
      - name: app
        image: example.com/search:2
        ports:
        - containerPort: 8080
        livenessProbe:
          httpGet: {path: /live, port: 8080}
          initialDelaySeconds: 30
        readinessProbe:
          httpGet: {path: /ready, port: 8080}
