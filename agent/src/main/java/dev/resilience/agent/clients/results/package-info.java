/**
 * The types in which a method can return an outcome that comes later. To add one, write its adapter
 * and give it a line in {@code PublisherType} or {@code Futures}. Depends on the weaver, and on no
 * kind of call.
 */
package dev.resilience.agent.clients.results;
