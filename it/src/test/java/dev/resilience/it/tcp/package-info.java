/** Plain sockets under {@code tcp} rules, and the discovery of dependencies. */
package dev.resilience.it.tcp;
