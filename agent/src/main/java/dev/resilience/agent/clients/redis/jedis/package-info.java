/**
 * The code that is compiled against Jedis. Jedis writes a command into a buffer, and sends it only
 * when the reply is asked for. So asking for the reply is the guarded call, and a command that is
 * rejected is taken out of the buffer again.
 */
package dev.resilience.agent.clients.redis.jedis;
