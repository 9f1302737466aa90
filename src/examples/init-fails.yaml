# The init container exits with 1 after 5 s, every time.
apiVersion: v1
kind: Pod
metadata:
  name: shop
spec:
  initContainers:
    - name: migrate
      image: busybox:1.36
      command: [sh, -c]
      args:
        - sleep 5; exit 1
  containers:
    - name: app
      image: example.com/shop:1
      ports:
        - containerPort: 8080
      readinessProbe:
        httpGet: {path: /readyz, port: 8080}
        periodSeconds: 5
