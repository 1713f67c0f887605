/**
 * Makes a suspend function one guarded call, from its start to its last resumption. Compiled
 * against Kotlin, and loaded beside the application's copy of it.
 */
package dev.resilience.agent.clients.kotlin.typed;
