/** Kotlin's suspend functions and value classes. Only {@code typed} sees Kotlin's classes. */
package dev.resilience.agent.clients.kotlin;
