/** What all HTTP clients have in common: rules, verdicts, safe retries and fallbacks. */
package dev.resilience.agent.protocols.http;
