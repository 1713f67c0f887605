/**
 * Released programs that others wrote, started through their own main classes, with and without the
 * agent. Each is set up to contact nothing but the test's loopback server.
 */
package dev.resilience.it.programs;
