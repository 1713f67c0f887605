/**
 * The policies that decide about a call. Plain Java with a clock passed in: no I/O, no threads and
 * no waiting. Depends only on the settings in {@code dev.resilience.rules}.
 */
package dev.resilience.agent.policy;
