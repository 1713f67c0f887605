/** The log: events as lines of text or JSON, and summaries of the guards' counts. */
package dev.resilience.agent.observe.log;
