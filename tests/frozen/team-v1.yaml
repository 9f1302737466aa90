version: 1
kubernetes: 1.30
lag: 8
backOffCap: 1m
platform: edge
budgets:
  removal: 20
  kill: 2m
ignore:
  tcp-misses-hang: our databases have no other check
presets:
  - title: Our web service
    text: |
      readinessProbe:
        httpGet: {path: /readyz, port: 8080}
        periodSeconds: 4
profiles:
  edge:
    - containers.name
    - containers.image
    - containers.livenessProbe
    - containers.readinessProbe
