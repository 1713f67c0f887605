/** What is compiled against OkHttp. It keeps to the API that versions 3.9 to 5 share. */
package dev.resilience.agent.clients.okhttp.typed;
