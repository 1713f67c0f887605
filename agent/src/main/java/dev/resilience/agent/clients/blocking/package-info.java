/** Tells the deadlines which socket a thread is blocked on, and who interrupts it. */
package dev.resilience.agent.clients.blocking;
