# ingress-nginx, as commonly quoted in 2023.
livenessProbe:
  httpGet: {path: /healthz, port: 10254}
  initialDelaySeconds: 10
  periodSeconds: 10
  timeoutSeconds: 1
  failureThreshold: 5
  successThreshold: 1
readinessProbe:
  httpGet: {path: /healthz, port: 10254}
  initialDelaySeconds: 10
  periodSeconds: 10
  timeoutSeconds: 1
  failureThreshold: 3
  successThreshold: 1
