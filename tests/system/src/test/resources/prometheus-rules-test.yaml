# For "promtool test rules": each alert stays quiet on a healthy job, and fires on a sick one.
rule_files: [../../../../../deploy/monitoring/prometheus-rules.yaml]
tests:
  - interval: 30s
    input_series:
      - {series: 'entente_transactions_stuck{job="entente"}', values: 0x20 2x30}
      - {series: 'entente_transactions_oldest_age_seconds{job="entente"}', values: 590x20 700x30}
      - {series: 'entente_transactions_decided_total{job="entente", decision="commit"}', values: 0+90x51}
      - {series: 'entente_transactions_decided_total{job="entente", decision="rollback"}', values: 0+10x20 290+90x30}
      - {series: 'entente_resource_instances{job="entente", resource="r"}', values: 1x20 0x30}
      - {series: 'entente_resource_calls_waiting{job="entente", resource="r"}', values: 3x51}
      - {series: 'entente_disk_free_bytes{job="entente"}', values: 2000000000x20 900000000x30}
      - {series: 'entente_loop_cpu_seconds_total{job="entente"}', values: 0+15x20 328+28x30}
      - {series: 'entente_cluster_leading{job="entente", instance="a"}', values: 1x20 0x30}
      - {series: 'entente_cluster_leading{job="entente", instance="b"}', values: 0x51}
      - {series: 'entente_cluster_lag_entries{job="entente", member="b"}', values: 3x20 5000x30}
      - {series: 'entente_requests_refused_total{job="entente", cause="overloaded"}', values: 7x20 8+1x30}
      - {series: 'up{job="entente"}', values: 1x20 0x30}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 10m, exp_samples: []}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - {labels: '{alertname="EntenteStuck"}', value: 1}
          - {labels: '{alertname="EntenteOldTransaction"}', value: 1}
          - {labels: '{alertname="EntenteRollbackRate"}', value: 1}
          - {labels: '{alertname="EntenteNoInstance"}', value: 1}
          - {labels: '{alertname="EntenteLowDisk"}', value: 1}
          - {labels: '{alertname="EntenteHighCpu"}', value: 1}
          - {labels: '{alertname="EntenteNoLeader"}', value: 1}
          - {labels: '{alertname="EntenteMemberBehind"}', value: 1}
          - {labels: '{alertname="EntenteOverloaded"}', value: 1}
          - {labels: '{alertname="EntenteDown"}', value: 1}
  - name: a failover, and an origin that backed off once and went idle, raise nothing
    interval: 30s
    input_series:
      - {series: 'entente_cluster_leading{job="entente", instance="a"}', values: 1x3 0x10}
      - {series: 'entente_cluster_leading{job="entente", instance="b"}', values: 0x4 1x9}
      - {series: 'entente_resource_instances{job="entente", resource="http://pay"}', values: 1x3 stale}
      - {series: 'entente_resource_calls_waiting{job="entente", resource="http://pay"}', values: 1x3 stale}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[10m])', eval_time: 7m, exp_samples: []}
