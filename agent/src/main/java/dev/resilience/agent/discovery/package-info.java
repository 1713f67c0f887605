/**
 * Joins the peers, the guards and the open connections into one list of dependencies, and warns of
 * calls that bypass a rule. Depends on the peers and the guards.
 */
package dev.resilience.agent.discovery;
