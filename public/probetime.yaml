# Your team's settings, for the page beside this file and for `probetime --config`.
# Edit it in place; nothing needs rebuilding. Everything but `version` is optional.
version: 1

# kubernetes: "1.34"
# lag: 10            # seconds for the load balancer to follow the endpoints
# platform: serverless

# budgets:           # the latest that a figure may be, in seconds
#   removal: 20
#   kill: 120

# ignore:
#   tcp-misses-hang: our databases have no other check

# presets:
#   - title: Our web service
#     text: |
#       readinessProbe:
#         httpGet: {path: /readyz, port: 8080}
#         periodSeconds: 5
