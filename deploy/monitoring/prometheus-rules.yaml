# Alerts for Prometheus. They take the job that scrapes the coordinators to be called "entente".
groups:
  - name: entente
    rules:
      - alert: EntenteStuck
        expr: sum by (job) (entente_transactions_stuck) > 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "Stuck transactions: {{ $value }}"
          description: "Their participants may be holding money or stock. See: entente tx list --stuck"
      - alert: EntenteOldTransaction
        expr: max by (job) (entente_transactions_oldest_age_seconds) > 600
        for: 30s
        labels: {severity: warning}
        annotations:
          summary: "A transaction has been open for {{ $value | humanizeDuration }}"
          description: "See: entente tx list --open --until 10m"
      - alert: EntenteRollbackRate
        expr: >-
          sum by (job) (rate(entente_transactions_decided_total{decision="rollback"}[5m]))
          / sum by (job) (rate(entente_transactions_decided_total[5m])) > 0.25
          and sum by (job) (increase(entente_transactions_decided_total[5m])) >= 20
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of transactions roll back"
          description: "See: entente tx list --status rolled_back"
      - alert: EntenteNoInstance
        expr: >-
          sum by (job, resource) (entente_resource_instances) == 0
          and sum by (job, resource) (max_over_time(entente_resource_calls_waiting[5m])) > 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "Calls wait for {{ $labels.resource }}, which has no instance"
          description: "See: entente participants"
      - alert: EntenteLowDisk
        expr: entente_disk_free_bytes < 1024 * 1024 * 1024
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has {{ $value | humanize1024 }}B free"
          description: "Below min-free-disk it refuses new transactions. Add room, or shorten the retention."
      - alert: EntenteHighCpu
        expr: >-
          rate(entente_loop_cpu_seconds_total[2m]) > 0.8
          or avg_over_time(process_cpu_usage{job="entente"}[2m]) > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is at {{ $value | humanizePercentage }} of its CPU"
          description: "One thread runs all transactions, so more cores help only while that thread has room."
      - alert: EntenteNoLeader
        expr: max by (job) (entente_cluster_leading) == 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: No node leads
          description: "Most nodes are down or cut off. See: entente cluster status"
      - alert: EntenteMemberBehind
        expr: max by (job, member) (entente_cluster_lag_entries) > 1000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.member }} is {{ $value }} Raft entries behind"
          description: "See: entente cluster status"
      - alert: EntenteOverloaded
        expr: sum by (job) (rate(entente_requests_refused_total{cause="overloaded"}[2m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: New transactions are being refused
          description: "A participant or the disk is behind, or too much is open. See: entente participants"
      - alert: EntenteDown
        expr: up{job="entente"} == 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer"
          description: "A server that is down cannot post its own alerts."
