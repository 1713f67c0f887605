/** Tells the deadlines which socket a thread is blocked on. */
package dev.resilience.agent.clients.blocking;
