# Each alert fires when it should, and is quiet before, after and for a near miss.
rule_files: [alerts.yml]
evaluation_interval: 15s
tests:
  - name: an outage of over 30 seconds
    interval: 15s
    input_series:
      - series: resilience_circuitbreaker_outage_seconds{name="down", target="t"}
        values: 0 15 30 45 0
      - series: resilience_circuitbreaker_outage_seconds{name="blip", target="t"}
        values: 0 0 5 20 0
    alert_rule_test:
      - eval_time: 30s
        alertname: CircuitBreakerOpen
        exp_alerts: []
      - eval_time: 45s
        alertname: CircuitBreakerOpen
        exp_alerts:
          - exp_labels: {name: down, target: t, severity: critical}
            exp_annotations: {summary: "down (t) has been down for 45s"}
      - eval_time: 1m
        alertname: CircuitBreakerOpen
        exp_alerts: []

  - name: over a tenth of calls rejected
    interval: 15s
    input_series:
      - series: resilience_rejections_total{name="full", target="t", cause="open"}
        values: 0+10x20 200x40
      - series: resilience_rejections_total{name="full", target="t", cause="bulkhead"}
        values: 0+10x20 200x40
      - series: resilience4j_circuitbreaker_calls_seconds_count{name="full", target="t", kind="successful"}
        values: 0+80x60
      - series: resilience_rejections_total{name="busy", target="t", cause="open"}
        values: 0+9x60
      - series: resilience4j_circuitbreaker_calls_seconds_count{name="busy", target="t", kind="successful"}
        values: 0+91x60
      - series: resilience_rejections_total{name="idle", target="t", cause="open"}
        values: 0x60
      - series: resilience4j_circuitbreaker_calls_seconds_count{name="idle", target="t", kind="successful"}
        values: 0x60
    alert_rule_test:
      - eval_time: 30s
        alertname: CallsRejected
        exp_alerts: []
      - eval_time: 5m
        alertname: CallsRejected
        exp_alerts:
          - exp_labels: {name: full, target: t, severity: warning}
            exp_annotations: {summary: "full (t) rejects 20% of its calls"}
      - eval_time: 12m
        alertname: CallsRejected
        exp_alerts: []

  - name: three outages in ten minutes, but not two with many rounds of probes
    interval: 15s
    input_series:
      - series: resilience_circuitbreaker_transitions_total{name="flappy", target="t", from="closed", to="open"}
        values: 0x40 1 1 2 3x60
      - series: resilience_circuitbreaker_transitions_total{name="flappy", target="t", from="open", to="half_open"}
        values: 0x41 1 1 2 3x60
      - series: resilience_circuitbreaker_transitions_total{name="flappy", target="t", from="half_open", to="closed"}
        values: 0x41 1 1 2 3x60
      - series: resilience_circuitbreaker_transitions_total{name="twice", target="t", from="closed", to="open"}
        values: 0x40 1 1 2x60
      - series: resilience_circuitbreaker_transitions_total{name="twice", target="t", from="open", to="half_open"}
        values: 0x40 12 12 24x60
      - series: resilience_circuitbreaker_transitions_total{name="twice", target="t", from="half_open", to="open"}
        values: 0x40 11 11 22x60
      - series: resilience_circuitbreaker_transitions_total{name="twice", target="t", from="half_open", to="closed"}
        values: 0x41 1 1 2x60
      - series: resilience_circuitbreaker_transitions_total{name="dead", target="t", from="closed", to="open"}
        values: 0x20 1x80
      - series: resilience_circuitbreaker_transitions_total{name="dead", target="t", from="open", to="half_open"}
        values: 0x20 0+1x80
      - series: resilience_circuitbreaker_transitions_total{name="dead", target="t", from="half_open", to="open"}
        values: 0x20 0+1x80
    alert_rule_test:
      - eval_time: 10m30s
        alertname: CircuitBreakerFlapping
        exp_alerts: []
      - eval_time: 12m
        alertname: CircuitBreakerFlapping
        exp_alerts:
          - exp_labels: {name: flappy, target: t, severity: warning}
            exp_annotations: {summary: "flappy (t) keeps closing and opening again"}
      - eval_time: 24m
        alertname: CircuitBreakerFlapping
        exp_alerts: []

  - name: half-open for over five minutes
    interval: 15s
    input_series:
      - series: resilience_circuitbreaker_time_in_state_seconds{name="stuck", target="t"}
        values: 0+15x30 0+15x10
      - series: resilience4j_circuitbreaker_state{name="stuck", target="t", state="half_open"}
        values: 1x30 0x10
      - series: resilience_circuitbreaker_time_in_state_seconds{name="well", target="t"}
        values: 0+15x40
      - series: resilience4j_circuitbreaker_state{name="well", target="t", state="half_open"}
        values: 0x40
      - series: resilience4j_circuitbreaker_state{name="well", target="t", state="closed"}
        values: 1x40
    alert_rule_test:
      - eval_time: 5m
        alertname: CircuitBreakerStuckHalfOpen
        exp_alerts: []
      - eval_time: 6m
        alertname: CircuitBreakerStuckHalfOpen
        exp_alerts:
          - exp_labels: {name: stuck, target: t, severity: warning}
            exp_annotations: {summary: "stuck (t) cannot finish its probes: it has too few calls, or they hang"}
      - eval_time: 9m
        alertname: CircuitBreakerStuckHalfOpen
        exp_alerts: []

  - name: a rules file that stays rejected
    interval: 15s
    input_series:
      - series: resilience_rules_rejected{instance="bad"}
        values: 0 1x10 0x5
      - series: resilience_rules_rejected{instance="mended"}
        values: 0 1 1 0x15
    alert_rule_test:
      - eval_time: 30s
        alertname: RulesFileRejected
        exp_alerts: []
      - eval_time: 2m
        alertname: RulesFileRejected
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations: {summary: "bad rejected its rules file, and will be unprotected after a restart"}
      - eval_time: 4m
        alertname: RulesFileRejected
        exp_alerts: []

  - name: a drill of over half an hour
    interval: 15s
    input_series:
      - series: resilience_injection_enabled{name="forgotten"}
        values: 1x130 0x10
      - series: resilience_injection_enabled{name="brief"}
        values: 1x40 0x100
    alert_rule_test:
      - eval_time: 29m
        alertname: FaultInjectionLeftOn
        exp_alerts: []
      - eval_time: 31m
        alertname: FaultInjectionLeftOn
        exp_alerts:
          - exp_labels: {name: forgotten, severity: warning}
            exp_annotations: {summary: "forgotten has been injecting faults for 30 minutes"}
      - eval_time: 34m
        alertname: FaultInjectionLeftOn
        exp_alerts: []
