/** Wires the agent together, and runs it from start to stop. Nothing else depends on it. */
package dev.resilience.agent;
