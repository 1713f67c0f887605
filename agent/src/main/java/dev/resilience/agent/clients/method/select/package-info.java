/**
 * Decides which methods a {@code method} rule covers, and which it leaves alone. It reads class
 * files, and loads no class of the application's.
 */
package dev.resilience.agent.clients.method.select;
