/**
 * The code that is compiled against Lettuce. A command is guarded where it is written to one
 * server's endpoint. Lettuce is given an attempt in its place, which keeps its place in the order
 * of replies even after the caller has had a timeout.
 */
package dev.resilience.agent.clients.redis.lettuce;
