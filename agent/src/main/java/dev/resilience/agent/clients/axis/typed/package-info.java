/** Axis's requests as HTTP calls. This package is compiled against Axis 1.4. */
package dev.resilience.agent.clients.axis.typed;
