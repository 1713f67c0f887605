/** Metrics, the admin port and the dashboard, read by real Prometheus, Chromium and OTLP code. */
package dev.resilience.it.observe;
