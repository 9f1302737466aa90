# Strimzi Kafka Operator, as commonly quoted in 2023.
livenessProbe:
  httpGet: {path: /healthy, port: http}
  initialDelaySeconds: 10
  periodSeconds: 30
readinessProbe:
  httpGet: {path: /ready, port: http}
  initialDelaySeconds: 10
  periodSeconds: 30
