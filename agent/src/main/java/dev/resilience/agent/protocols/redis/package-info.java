/**
 * What Redis clients share: what each command is, which rules select it, what its outcome means,
 * and the cache-miss fallback. It knows no client's types.
 */
package dev.resilience.agent.protocols.redis;
