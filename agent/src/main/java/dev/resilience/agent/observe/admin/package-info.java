/**
 * The read-only admin server, and the dashboard among its resources. It is not the JDK's server,
 * which starts {@code java.util.logging} and gives a thread to each client, however slow. Nor is it
 * HttpCore's reactor, whose thread does not outlive a full heap.
 */
package dev.resilience.agent.observe.admin;
