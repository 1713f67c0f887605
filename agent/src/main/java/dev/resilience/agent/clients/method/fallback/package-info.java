/** A method's fallbacks: a constant, another method, or the last good answer. */
package dev.resilience.agent.clients.method.fallback;
