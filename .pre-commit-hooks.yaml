- id: probetime
  name: probetime
  description: Checks the timing of Kubernetes probes.
  entry: probetime --allow-empty
  language: rust
  types: [yaml]
  exclude: (^|/)\.
  # A workload's Service and disruption budget may be in other files.
  require_serial: true
