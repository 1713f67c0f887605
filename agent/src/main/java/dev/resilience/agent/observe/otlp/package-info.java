/**
 * Pushes the meters over OTLP/HTTP. Micrometer's own OTLP registry is not used, because it cannot
 * export a timer that reads a histogram kept elsewhere, and spells units and scopes differently.
 */
package dev.resilience.agent.observe.otlp;
