/** Where the rules come from, a file or a URL, and how a change in them is noticed. */
package dev.resilience.agent.source;
