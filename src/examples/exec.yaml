# The checked file vanishes after 30 s, and cat fails at once.
apiVersion: v1
kind: Pod
metadata:
  name: worker
spec:
  containers:
    - name: app
      image: example.com/worker:1
      command: [sh, -c]
      args: [touch /tmp/ok; sleep 30; rm /tmp/ok; sleep 1h]
      livenessProbe:
        exec: {command: [cat, /tmp/ok]}
        initialDelaySeconds: 5
        periodSeconds: 10
      readinessProbe:
        exec: {command: [cat, /tmp/ok]}
        initialDelaySeconds: 5
        periodSeconds: 10
