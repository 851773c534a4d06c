groups:
  - name: leasehold
    rules:
      - alert: LeaseholdLockNotReady
        expr: max by (namespace, lock) (leasehold_lock_ready) == 0
        # Longer than the longest quiet period.
        for: 11m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.lock }} is not Ready; kubectl describe dlock gives the cause"
      - alert: LeaseholdBackendUnreachable
        expr: min by (namespace, lock) (leasehold_backend_up) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Pods of {{ $labels.namespace }}/{{ $labels.lock }} cannot use its backend"
      - alert: LeaseholdLeasesLost
        expr: sum by (namespace, lock) (increase(leasehold_leases_lost_total[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Holders of {{ $labels.namespace }}/{{ $labels.lock }} lost leases that they had not released"
      - alert: LeaseholdLongHoldBlocksWaiters
        expr: >-
          max by (namespace, lock) (leasehold_lock_oldest_hold_seconds) > 3600
          and max by (namespace, lock) (leasehold_lock_waiters) > 0
        for: 5m
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.lock }} has been held for over an hour while others wait"
      - alert: LeaseholdRunFailed
        expr: max by (namespace, lock) (leasehold_lock_last_run_failed) == 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "The latest run of {{ $labels.namespace }}/{{ $labels.lock }} did not succeed"
      - alert: LeaseholdOperatorDown
        expr: absent(leasehold_operator_leader == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No operator replica leads; running pods keep their locks, but labelled pods may not start
      - alert: LeaseholdCertificateExpiring
        expr: min(leasehold_operator_certificate_expiry_seconds) - time() < 30 * 86400
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: The webhook's certificate has not been renewed; see the operator's log
