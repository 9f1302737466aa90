# The startup probe holds the others off while it boots.
apiVersion: v1
kind: Pod
metadata:
  name: slow
spec:
  containers:
    - name: app
      image: example.com/slow:1
      ports:
        - containerPort: 8080
      startupProbe:
        httpGet: {path: /healthz, port: 8080}
        periodSeconds: 5
        failureThreshold: 19
      livenessProbe:
        httpGet: {path: /healthz, port: 8080}
      readinessProbe:
        httpGet: {path: /readyz, port: 8080}
        periodSeconds: 5
