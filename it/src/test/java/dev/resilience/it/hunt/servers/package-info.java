/** The servers of each run: they cause its faults, and record what took effect. */
package dev.resilience.it.hunt.servers;
