# Connecting is enough, so a frozen process can pass.
apiVersion: v1
kind: Pod
metadata:
  name: proxy
spec:
  containers:
    - name: app
      image: example.com/proxy:1
      ports:
        - containerPort: 8080
      readinessProbe:
        tcpSocket: {port: 8080}
        initialDelaySeconds: 5
        periodSeconds: 10
      livenessProbe:
        tcpSocket: {port: 8080}
        initialDelaySeconds: 15
        periodSeconds: 20
