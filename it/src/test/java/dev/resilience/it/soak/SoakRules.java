package dev.resilience.it.soak;

/** Rules with every policy. Each version changes limits and replaces a rule. */
final class SoakRules {
  private SoakRules() {}

  static String version(int version, Dependencies dependencies) {
    return """
        admin: {port: 0}
        policies:
          remote:
            circuitBreaker: {slidingWindowSize: 8, minimumNumberOfCalls: 4, waitDurationInOpenState: 1s}
            bulkhead: {maxConcurrentCalls: $LIMIT}
            retry: {waitDuration: 20ms}
            timeout: $TIMEOUTms
          web: {extends: remote, idleTimeout: 500ms}
          repeatable: {extends: remote, retry: {idempotent: true}}
        rules:
          - {name: trial-$VERSION, http: "*", mode: shadow, policy: web}
          - name: item
            http: GET 127.0.0.1/item
            policy: web
            circuitBreaker: {slowCallDurationThreshold: 200ms, healthCheck: /health, rampUp: 1s}
            fallback: [{lastGood: {maxEntries: 50}}, {response: {body: none}}]
          - name: search
            http: GET 127.0.0.1/search
            policy: web
            hedge: {delay: 50ms}
            bulkhead: {maxConcurrentCalls: auto}
            inject: {rate: 10%, status: 503}
          - name: stock
            http: GET 127.0.0.1/stock
            policy: web
            circuitBreaker: {slidingWindowType: TIME_BASED, slidingWindowSize: 3}
            rateLimiter: {limitForPeriod: 3, timeoutDuration: 50ms}
            fallback: [{alternate: "$BACKUP"}]
          - name: charge
            http: POST 127.0.0.1/charge
            policy: web
            bulkhead: {shared: writes, maxWaitDuration: 50ms}
          - name: order
            http: POST 127.0.0.1/order
            policy: web
            bulkhead: {shared: writes, maxWaitDuration: 50ms}
            fallback: [{queue: {directory: orders}}]
          - {name: database, jdbc: "*", policy: web}
          - {name: checkout, method: legacy.soak.Prices.checkout, policy: remote, retry: false, timeout: 400ms}
          - name: blocking
            method: legacy.soak.Prices.blocking
            policy: repeatable
            shed: {cpu: 90%}
            fallback: [{method: listPrice}]
          - name: pooled
            method: legacy.soak.Prices.pooled
            policy: repeatable
            bulkhead: {maxThreadPoolSize: $LIMIT}
            fallback: [{lastGood: {sameForAllCallers: true}}, {value: none}]
          - {name: later, method: legacy.soak.Prices.later, policy: repeatable, hedge: {delay: 30ms}}
        $SEASONAL
        """
        .replace("$VERSION", String.valueOf(version))
        .replace("$LIMIT", String.valueOf(2 + version % 3))
        .replace("$TIMEOUT", String.valueOf(500 + version % 2 * 100))
        .replace("$BACKUP", dependencies.backup.url(""))
        .replace(
            "$SEASONAL",
            version % 2 == 0
                ? ""
                : "  - {name: seasonal, method: legacy.soak.Prices.seasonal, policy: repeatable}");
  }
}
