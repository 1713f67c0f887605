/** Apache HttpClient 5, classic and async. The two are linked apart. */
package dev.resilience.agent.clients.apache.v5;
