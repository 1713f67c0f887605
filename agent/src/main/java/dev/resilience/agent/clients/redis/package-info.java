/** Redis commands through Jedis and Lettuce. */
package dev.resilience.agent.clients.redis;
