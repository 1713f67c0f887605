/** The application's own methods, as {@code method} rules name them. */
package dev.resilience.agent.clients.method;
