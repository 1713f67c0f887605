/** What is compiled against Axis. */
package dev.resilience.agent.clients.axis.typed;
