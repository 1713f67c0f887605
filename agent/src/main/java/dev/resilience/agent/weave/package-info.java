/**
 * Puts the one advice into the methods that clients' pointcuts select, and leads woven code to
 * their adapters. Depends on the guard and on Byte Buddy; knows no client.
 */
package dev.resilience.agent.weave;
