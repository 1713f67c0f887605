/** Operating the agent without a restart: reloads, modes, attaching and the command line. */
package dev.resilience.it.ops;
