/** Tests of the core through the spi alone, on a fake clock, under each of its three drivers. */
package dev.resilience.agent.guard.scenario;
