# Prometheus rules for the metrics of `kubectl capi-explain -A -o prometheus`.
#
# A scrape that adds a `namespace` label of its own renames ours to `exported_namespace`, so the texts take that one first.
groups:
- name: capi-explain
  rules:
  - alert: CapiClusterUnreachable
    expr: capi_explain_state{state="unreachable"} == 1
    for: 10m
    labels: {severity: critical}
    annotations:
      summary: "The API server of {{ or $labels.exported_namespace $labels.namespace }}/{{ $labels.cluster_name }} does not answer"
      description: "Run: kubectl capi-explain {{ or $labels.exported_namespace $labels.namespace }}/{{ $labels.cluster_name }}"
  - alert: CapiClusterUnhealthy
    # A Cluster that is also blocked or paused has that state, so the findings count too.
    expr: >-
      max without (state, code, category, severity) (
      capi_explain_state{state="unhealthy"} == 1
      or capi_explain_findings{code=~"failing|not-ready"} > 0
      )
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: "{{ or $labels.exported_namespace $labels.namespace }}/{{ $labels.cluster_name }} is unhealthy"
      description: "Run: kubectl capi-explain {{ or $labels.exported_namespace $labels.namespace }}/{{ $labels.cluster_name }}"
  - alert: CapiClusterPausedForADay
    # A pause that holds up work is a blocker.
    expr: >-
      max without (state, code, category, severity) (
      capi_explain_state{state="paused"} == 1
      or capi_explain_findings{code="paused"} > 0
      )
    for: 1d
    labels: {severity: warning}
    annotations:
      summary: "{{ or $labels.exported_namespace $labels.namespace }}/{{ $labels.cluster_name }} has been paused for a day"
  - alert: CapiClusterDeletionStuck
    expr: capi_explain_state{state="deleting"} == 1
    for: 2h
    labels: {severity: warning}
    annotations:
      summary: "{{ or $labels.exported_namespace $labels.namespace }}/{{ $labels.cluster_name }} has been deleting for two hours"
      description: "Run: kubectl capi-explain {{ or $labels.exported_namespace $labels.namespace }}/{{ $labels.cluster_name }}"
  - alert: CapiRolloutBlocked
    expr: capi_explain_findings{category="blocker", code!~"paused|on-delete|upgrade-deferred"} > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: "{{ or $labels.exported_namespace $labels.namespace }}/{{ $labels.cluster_name }} is blocked: {{ $labels.code }}"
      description: "Run: kubectl capi-explain rollout {{ or $labels.exported_namespace $labels.namespace }}/{{ $labels.cluster_name }}"
  - alert: CapiVersionSkew
    expr: capi_explain_findings{category="skew", severity="error"} > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: "{{ or $labels.exported_namespace $labels.namespace }}/{{ $labels.cluster_name }} breaks the skew policy: {{ $labels.code }}"
  - alert: CapiMachinesOutdatedForADay
    expr: capi_explain_machines{verdict="outdated"} > 0
    for: 1d
    labels: {severity: info}
    annotations:
      summary: "{{ or $labels.exported_namespace $labels.namespace }}/{{ $labels.cluster_name }} has had outdated Machines for a day"
  - alert: CapiCertificatesExpire
    expr: capi_explain_certificates_expiry_timestamp_seconds - time() < 7 * 86400
    labels: {severity: critical}
    annotations:
      summary: "The certificates of {{ or $labels.exported_namespace $labels.namespace }}/{{ $labels.cluster_name }} expire within a week"
  - alert: CapiKubernetesEndOfLife
    expr: capi_explain_end_of_life_timestamp_seconds - time() < 60 * 86400
    labels: {severity: info}
    annotations:
      summary: "{{ or $labels.exported_namespace $labels.namespace }}/{{ $labels.cluster_name }} runs a minor at or near its end of life"
  - alert: CapiControllerDown
    expr: capi_explain_findings{code="controller-down"} > 0
    for: 15m
    labels: {severity: critical}
    annotations:
      summary: A Cluster API controller has no available Pod
  - alert: CapiExplainSeesNoCluster
    expr: capi_explain_clusters == 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: "capi-explain finds no Cluster in {{ $labels.report }}: check its namespace and its selector"
  - alert: CapiExplainIsBlind
    expr: >-
      capi_explain_findings{code="unreadable", severity!="info"} > 0
      or time() - capi_explain_report_timestamp_seconds > 1800
      or absent(capi_explain_report_timestamp_seconds)
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: capi-explain has not run for half an hour, or cannot see all that it needs
