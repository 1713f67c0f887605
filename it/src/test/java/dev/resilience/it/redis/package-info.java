/** Jedis and Lettuce under {@code redis} rules, against real servers. */
package dev.resilience.it.redis;
