/**
 * What every part of the agent runs on: the clock, threads and timers, events, and budgets of heap.
 * It depends on {@code boot} and the rules alone.
 */
package dev.resilience.agent.runtime;
