/**
 * Follows the futures that methods return, and makes futures of the same types for their callers.
 * Depends on no library: it knows a library's future by its name and its methods.
 */
package dev.resilience.agent.clients.results.futures;
