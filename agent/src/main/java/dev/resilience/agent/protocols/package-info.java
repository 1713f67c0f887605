/**
 * What is true of a protocol, whichever library speaks it: verdicts, safe repeats and fallbacks. It
 * depends on {@code spi} and {@code weave}, and knows no client.
 */
package dev.resilience.agent.protocols;
