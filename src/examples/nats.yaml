# NATS Operator, as commonly quoted in 2023.
livenessProbe:
  httpGet: {path: /readyz, port: readyz}
  initialDelaySeconds: 30
  periodSeconds: 10
  timeoutSeconds: 5
  failureThreshold: 6
  successThreshold: 1
readinessProbe:
  httpGet: {path: /readyz, port: readyz}
  initialDelaySeconds: 5
  periodSeconds: 10
  timeoutSeconds: 5
  failureThreshold: 6
  successThreshold: 1
