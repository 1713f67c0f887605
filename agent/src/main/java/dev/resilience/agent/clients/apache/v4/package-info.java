/** Apache HttpClient 4. It keeps to the API that 4.1 already had. */
package dev.resilience.agent.clients.apache.v4;
