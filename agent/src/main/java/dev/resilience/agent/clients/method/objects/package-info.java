/**
 * Looks into the application's objects: how large they are, whether they can be used twice, and who
 * else holds them.
 */
package dev.resilience.agent.clients.method.objects;
