/**
 * Notes which request a thread serves, so that a sample of callers can name its path. It changes no
 * request. Depends on the weaver and the runtime.
 */
package dev.resilience.agent.clients.paths;
