# The peer's task: say which containers have no probe.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: require-probes
spec:
  rules:
    - name: has-readiness
      match:
        any:
          - resources:
              kinds: [Pod]
      validate:
        failureAction: Audit
        message: Each container needs a readiness probe.
        pattern:
          spec:
            containers:
              - readinessProbe: {}
