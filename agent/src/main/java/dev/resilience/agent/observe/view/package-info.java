/** Guards and events as a person reads them: recent history, worst first, in JSON. No I/O. */
package dev.resilience.agent.observe.view;
