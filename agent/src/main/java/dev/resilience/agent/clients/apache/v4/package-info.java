/**
 * Apache HttpClient 4 and HttpAsyncClient 4, which are linked apart. It keeps to the API that 4.1
 * already had.
 */
package dev.resilience.agent.clients.apache.v4;
