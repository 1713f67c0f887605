/** JSON for the log and the admin server. Jackson loads only if one of them needs it. */
package dev.resilience.agent.observe.json;
