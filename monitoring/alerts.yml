# Prometheus alerts for resilience-agent. Test them with: promtool test rules alerts-test.yml
groups:
  - name: resilience-agent
    rules:
      # The outage gauge runs on through failed probes, which would reset a `for` on the state.
      - alert: CircuitBreakerOpen
        expr: resilience_circuitbreaker_outage_seconds > 30
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.name }} ({{ $labels.target }}) has been down for {{ $value | humanizeDuration }}"

      - alert: CallsRejected
        expr: |
          sum without (cause) (rate(resilience_rejections_total[5m]))
          / (
            sum without (cause) (rate(resilience_rejections_total[5m]))
            + sum without (kind) (rate(resilience4j_circuitbreaker_calls_seconds_count[5m]))
          ) > 0.1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} ({{ $labels.target }}) rejects {{ $value | humanizePercentage }} of its calls"

      # Only openings count: one outage has many rounds of probes, but leaves CLOSED only once.
      - alert: CircuitBreakerFlapping
        expr: round(sum without (from, to) (increase(resilience_circuitbreaker_transitions_total{from="closed"}[10m]))) > 2
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} ({{ $labels.target }}) keeps closing and opening again"

      - alert: CircuitBreakerStuckHalfOpen
        expr: |
          resilience_circuitbreaker_time_in_state_seconds > 300
          and ignoring (state) resilience4j_circuitbreaker_state{state="half_open"} == 1
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} ({{ $labels.target }}) cannot finish its probes: it has too few calls, or they hang"

      - alert: RulesFileRejected
        expr: resilience_rules_rejected == 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} rejected its rules file, and will be unprotected after a restart"

      - alert: FaultInjectionLeftOn
        expr: resilience_injection_enabled == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} has been injecting faults for 30 minutes"
