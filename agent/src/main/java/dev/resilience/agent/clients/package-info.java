/**
 * All that is particular to one kind of call, a package each. Each has a pointcut, adapters, and an
 * operation that answers the guard's questions. Depends on the weaver and the guard.
 */
package dev.resilience.agent.clients;
