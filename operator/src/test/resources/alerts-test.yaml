# For promtool: each alert fires on its trouble, and none on a healthy installation.
rule_files: [../../../../helm/leasehold/files/alerts.yaml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'leasehold_lock_ready{namespace="n",lock="a"}', values: 1x90}
      - {series: 'leasehold_backend_up{namespace="n",lock="a"}', values: 1x90}
      - {series: 'leasehold_leases_lost_total{namespace="n",lock="a"}', values: 3x90}
      - {series: 'leasehold_lock_oldest_hold_seconds{namespace="n",lock="a"}', values: 4000x90}
      - {series: 'leasehold_lock_waiters{namespace="n",lock="a"}', values: 0x90}
      - {series: 'leasehold_lock_last_run_failed{namespace="n",lock="a"}', values: 0x90}
      - {series: leasehold_operator_leader, values: 1x90}
      - {series: leasehold_operator_certificate_expiry_seconds, values: 31000000x90}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 80m, exp_samples: []}
  - interval: 1m
    input_series:
      - {series: 'leasehold_lock_ready{namespace="n",lock="a"}', values: 0x90}
      - {series: 'leasehold_backend_up{namespace="n",lock="a"}', values: 0x90}
      - {series: 'leasehold_leases_lost_total{namespace="n",lock="a"}', values: 0+1x90}
      - {series: 'leasehold_lock_oldest_hold_seconds{namespace="n",lock="a"}', values: 4000x90}
      - {series: 'leasehold_lock_waiters{namespace="n",lock="a"}', values: 1x90}
      - {series: 'leasehold_lock_last_run_failed{namespace="n",lock="a"}', values: 1x90}
      - {series: leasehold_operator_leader, values: 0x90}
      - {series: leasehold_operator_certificate_expiry_seconds, values: 90000x90}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 80m
        exp_samples:
          - {labels: '{alertname="LeaseholdLockNotReady"}', value: 1}
          - {labels: '{alertname="LeaseholdBackendUnreachable"}', value: 1}
          - {labels: '{alertname="LeaseholdLeasesLost"}', value: 1}
          - {labels: '{alertname="LeaseholdLongHoldBlocksWaiters"}', value: 1}
          - {labels: '{alertname="LeaseholdRunFailed"}', value: 1}
          - {labels: '{alertname="LeaseholdOperatorDown"}', value: 1}
          - {labels: '{alertname="LeaseholdCertificateExpiring"}', value: 1}
