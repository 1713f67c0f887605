policies:
  remote: &remote
    circuitBreaker: {failureRateThreshold: 50%, waitDurationInOpenState: 30s}
    bulkhead: {maxConcurrentCalls: 25}
    retry: {maxAttempts: 3, jitter: equal, budget: false}
    timeout: 5s
  critical:
    extends: remote
    circuitBreaker:
      failure-rate-threshold: 30
      sliding_window_type: time_based
      recordStatuses: [503, 5xx]
      registerHealthIndicator: true
  copy:
    <<: *remote
    timeout: PT2S
rules:
  - name: orders
    http: [POST orders.internal/events/**, "PUT https://orders.internal:8443/*"]
    policy: critical
    per: rule
    when: {thread: "batch-*", header: {SOAPAction: "*get*"}}
    rateLimiter: {limitForPeriod: 10, shared: partner}
    idleTimeout: 1.5s
    fallback:
      - alternate: {url: "https://backup.internal", forwardCredentials: true}
      - queue: {directory: outbox, maxAge: 12h, maxSize: 10MB}
  - name: reads
    http: "*"
    mode: shadow
    inject: {rate: 10%, delay: 100ms, status: 503}
    fallback:
      - alternate: https://backup.internal
      - lastGood
      - response: {status: 200, headers: {Content-Type: application/json}, body: "[]"}
  - name: database
    jdbc: [db.internal:5432/orders, "jdbc:h2:"]
    mode: off
    bulkhead: true
    timeout: ${RULES_TEST_UNSET:10s}
  - name: prices
    method: com.acme.Prices#quote(String, int)
    policy: copy
    retry: {idempotent: true}
    bulkhead: {maxThreadPoolSize: 4, queueCapacity: 2}
    failedResults: [null, false, -1, "-1", {isSuccess: false}]
    ignoreExceptions: [com.acme.UnknownProductException]
    fallback:
      - method: com.acme.Cache.quote
      - lastGood: {sameForAllCallers: true}
      - value: empty
fallbackJars: [lib/fallbacks.jar]
log: {format: json, file: agent.log, level: warn}
admin: {port: 0, allowedHosts: ["*.internal"]}
otlp: {url: "https://collector.internal", step: 10s, headers: {Api-Key: k}, resourceAttributes: {service.name: shop}}
