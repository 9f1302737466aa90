# It needs 45 s to boot, and liveness allows 20 s.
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
      livenessProbe:
        httpGet: {path: /healthz, port: 8080}
      readinessProbe:
        httpGet: {path: /readyz, port: 8080}
        periodSeconds: 5
