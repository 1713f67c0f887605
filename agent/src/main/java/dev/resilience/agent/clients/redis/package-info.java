/**
 * Redis commands through Jedis and Lettuce: where to weave. Each client's typed code has a package
 * of its own, and what they share is in {@code protocols.redis}.
 */
package dev.resilience.agent.clients.redis;
