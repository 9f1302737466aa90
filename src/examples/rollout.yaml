apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  replicas: 6
  selector:
    matchLabels: {app: api}
  template:
    metadata:
      labels: {app: api}
    spec:
      initContainers:
        - name: proxy
          image: example.com/proxy:1
          restartPolicy: Always
          startupProbe:
            httpGet: {path: /ready, port: 9901}
            periodSeconds: 2
            failureThreshold: 30
      containers:
        - name: app
          image: example.com/api:1
          ports:
            - {name: http, containerPort: 8080}
          lifecycle:
            preStop:
              exec: {command: [sh, -c, sleep 5]}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 2
            failureThreshold: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 2
