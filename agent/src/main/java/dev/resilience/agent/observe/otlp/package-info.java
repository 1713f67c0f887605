/**
 * Pushes the meters over OTLP/HTTP. Micrometer's own OTLP registry is not used because it starts
 * {@code java.util.logging}, which is the application's to set up.
 */
package dev.resilience.agent.observe.otlp;
