/**
 * The command line has one class for each command. It runs in a JVM of its own, never in the
 * application.
 */
package dev.resilience.agent.cli;
