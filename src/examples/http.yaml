# Any status from 200 to 399 passes.
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - name: app
      image: example.com/web:1
      ports:
        - containerPort: 8080
      livenessProbe:
        httpGet: {path: /healthz, port: 8080}
        initialDelaySeconds: 3
        periodSeconds: 10
      readinessProbe:
        httpGet: {path: /readyz, port: 8080}
        initialDelaySeconds: 3
        periodSeconds: 10
