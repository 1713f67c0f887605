# All four services of the demo start with this file. The first rule that matches a call wins.

policies:
  # A small window, so that the demo takes seconds. The other two values are the defaults.
  impatient:
    circuitBreaker:
      slidingWindowSize: 10
      failureRateThreshold: 50%
      waitDurationInOpenState: auto

rules:
  # C -> D. A slow D can hold at most half of C's 16 threads, each for half a second.
  - name: warehouse
    http: GET 127.0.0.1/stock
    policy: impatient
    timeout: 500ms
    bulkhead: {maxConcurrentCalls: 8}
    retry: {maxAttempts: 2, waitDuration: 50ms}

  # When D gives no answer, C says that the stock is unknown instead of failing.
  - name: stock
    method: demo.services.Inventory.stock
    fallback:
      - value: unknown

  # A -> B and B -> C.
  - name: services
    http: "*"
    policy: impatient
    timeout: 1500ms

  # D's own queries.
  - name: database
    jdbc: "*"
    policy: impatient
    circuitBreaker: {slowCallDurationThreshold: 1s}

# Each service serves its dashboard and metrics on a free port, and logs the address.
admin: {port: 0}
