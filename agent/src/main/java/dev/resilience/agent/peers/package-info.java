/**
 * The hosts and ports that the JVM has connected to, and what is known of each. The socket adapters
 * write it, and discovery reads it. Depends on the spi and the runtime.
 */
package dev.resilience.agent.peers;
