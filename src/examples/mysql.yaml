# mysql-operator, as commonly quoted in 2023.
readinessProbe:
  exec: {command: [cat, /tmp/mysql-operator-ready]}
  initialDelaySeconds: 1
  periodSeconds: 3
