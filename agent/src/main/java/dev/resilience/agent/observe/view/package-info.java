/**
 * The guards and events as a person reads them: by dependency and worst first, in rows and in JSON.
 * It does no I/O.
 */
package dev.resilience.agent.observe.view;
