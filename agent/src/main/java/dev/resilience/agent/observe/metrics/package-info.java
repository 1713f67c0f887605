/**
 * Micrometer meters that read the guards' own counts when they are exported, so that a call pays
 * nothing for them. They last for one export. Nothing here is loaded before the first scrape or
 * push.
 */
package dev.resilience.agent.observe.metrics;
