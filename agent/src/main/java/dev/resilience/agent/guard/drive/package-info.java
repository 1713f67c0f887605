/**
 * Drives calls through their guards: on the caller's thread, asynchronously, on a pool, or as a
 * shadow. Clients come in through {@link dev.resilience.agent.guard.drive.Drivers}.
 */
package dev.resilience.agent.guard.drive;
