/** Rate limits that several JVMs share through Redis. Calls never wait for it. */
package dev.resilience.agent.fleet;
