# Each init container waits until a Service's name resolves.
apiVersion: v1
kind: Pod
metadata:
  name: shop
spec:
  initContainers:
    - name: wait-for-cache
      image: busybox:1.36
      command: [sh, -c]
      args:
        - until nslookup cache; do sleep 2; done
    - name: wait-for-db
      image: busybox:1.36
      command: [sh, -c]
      args:
        - until nslookup db; do sleep 2; done
  containers:
    - name: app
      image: example.com/shop:1
      ports:
        - containerPort: 8080
      readinessProbe:
        httpGet: {path: /readyz, port: 8080}
        periodSeconds: 5
