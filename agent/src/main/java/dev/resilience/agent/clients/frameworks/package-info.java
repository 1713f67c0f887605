/**
 * Libraries that stand on an HTTP client, and know something of a request that its client does not.
 * Their calls are guarded in the client.
 */
package dev.resilience.agent.clients.frameworks;
