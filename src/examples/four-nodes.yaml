# Four replicas, and four nodes in two zones.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  replicas: 4
  selector:
    matchLabels: {app: api}
  template:
    metadata:
      labels: {app: api}
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: DoNotSchedule
          labelSelector: {matchLabels: {app: api}}
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 1
              preference:
                matchExpressions: [{key: disk, operator: In, values: [ssd]}]
      containers:
        - name: app
          image: example.com/api:1
          resources: {requests: {cpu: 1, memory: 1Gi}}
          readinessProbe:
            httpGet: {path: /readyz, port: 8080}
---
kind: Node
apiVersion: v1
metadata:
  name: a-1
  labels:
    kubernetes.io/hostname: a-1
    topology.kubernetes.io/zone: a
    disk: ssd
spec: {}
status:
  allocatable: {cpu: 4, memory: 8Gi, pods: 110}
---
kind: Node
apiVersion: v1
metadata:
  name: a-2
  labels:
    kubernetes.io/hostname: a-2
    topology.kubernetes.io/zone: a
spec: {}
status:
  allocatable: {cpu: 4, memory: 8Gi, pods: 110}
---
kind: Node
apiVersion: v1
metadata:
  name: b-1
  labels:
    kubernetes.io/hostname: b-1
    topology.kubernetes.io/zone: b
spec: {}
status:
  allocatable: {cpu: 4, memory: 8Gi, pods: 110}
---
kind: Node
apiVersion: v1
metadata:
  name: b-2
  labels:
    kubernetes.io/hostname: b-2
    topology.kubernetes.io/zone: b
spec:
  taints: [{key: gpu, effect: NoSchedule}]
status:
  allocatable: {cpu: 4, memory: 8Gi, pods: 110}
