/**
 * Apache Axis 1.4, whose default transport speaks HTTP on a socket of its own. Its other transport
 * stands on Commons HttpClient, and is guarded there.
 */
package dev.resilience.agent.clients.axis;
