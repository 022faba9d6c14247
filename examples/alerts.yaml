# Prometheus rules for the metrics of `kubectl capi-explain -A -o prometheus`.
groups:
- name: capi-explain
  rules:
  - alert: CapiRolloutBlocked
    expr: capi_explain_findings{category="blocker", code!~"paused|on-delete|upgrade-deferred"} > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: "{{ $labels.namespace }}/{{ $labels.cluster_name }} is blocked: {{ $labels.code }}"
      description: "Run: kubectl capi-explain rollout {{ $labels.namespace }}/{{ $labels.cluster_name }}"
  - alert: CapiVersionSkew
    expr: capi_explain_findings{category="skew", severity="error"} > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: "{{ $labels.namespace }}/{{ $labels.cluster_name }} breaks the skew policy: {{ $labels.code }}"
  - alert: CapiMachinesOutdatedForADay
    expr: capi_explain_machines{verdict="outdated"} > 0
    for: 1d
    labels: {severity: info}
    annotations:
      summary: "{{ $labels.namespace }}/{{ $labels.cluster_name }} has had outdated Machines for a day"
  - alert: CapiCertificatesExpire
    expr: capi_explain_certificates_expiry_timestamp_seconds - time() < 7 * 86400
    labels: {severity: critical}
    annotations:
      summary: "The certificates of {{ $labels.namespace }}/{{ $labels.cluster_name }} expire within a week"
  - alert: CapiKubernetesEndOfLife
    expr: capi_explain_end_of_life_timestamp_seconds - time() < 60 * 86400
    labels: {severity: info}
    annotations:
      summary: "{{ $labels.namespace }}/{{ $labels.cluster_name }} runs a minor at or near its end of life"
  - alert: CapiExplainIsBlind
    expr: >-
      capi_explain_findings{code="unreadable", severity!="info"} > 0
      or time() - capi_explain_report_timestamp_seconds > 1800
      or absent(capi_explain_report_timestamp_seconds)
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: capi-explain has not run for half an hour, or cannot see all that it needs
