/** The command line, one class a command. It runs in a JVM of its own, never in the application. */
package dev.resilience.agent.cli;
