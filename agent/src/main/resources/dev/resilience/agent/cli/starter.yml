# yaml-language-server: $schema=rules.schema.json
#
# Both rules are in shadow mode: they change no call, and log what they would have done.
# They also have the agent watch the JVM's other connections, for the discover command.
# A saved change takes effect within two seconds. A file with a mistake changes nothing.
#
#   java -jar resilience-agent.jar check rules.yml   finds mistakes
#   java -jar resilience-agent.jar discover PID      lists every dependency, with rules to paste at the end
#   java -jar resilience-agent.jar status PID        shows what each rule has seen
#   java -jar resilience-agent.jar suggest PID       prints rules sized from that traffic

# The agent logs to standard error, where an outage buries its lines among the application's.
# To give it a file of its own, remove the # from the next line:
# log: {file: resilience.log}

rules:
  # The first rule that matches a call wins, so narrow rules go above broad ones:
  #
  # - name: payments
  #   http: POST payments.internal/charge/**
  #   timeout: 2s
  #   circuitBreaker: {failureRateThreshold: 30%}
  #
  # - name: suggestions
  #   method: com.acme.Recommender.suggest
  #   timeout: 500ms
  #   fallback:
  #     - value: empty

  - name: http
    http: "*"            # every outgoing request; each host:port has its own breaker and bulkhead
    mode: shadow         # 'enforce' makes it act
    timeout: 10s         # for each attempt
    circuitBreaker: {failureRateThreshold: 50%}
    bulkhead: {maxConcurrentCalls: auto}   # no limit while answers keep coming; 100 while they hang

  - name: database
    jdbc: "*"            # every statement and connection; each database has its own
    mode: shadow
    timeout: 30s
    circuitBreaker: {failureRateThreshold: 50%}
    bulkhead: {maxConcurrentCalls: auto}
