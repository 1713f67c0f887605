/** Commons HttpClient 3.1, whose method object holds both the request and the response. */
package dev.resilience.agent.clients.apache.v3;
