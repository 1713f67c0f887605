/**
 * OkHttp 3.9 to 5. Calls are guarded below the application's interceptors, where {@code execute}
 * and {@code enqueue} meet and a request can be sent again.
 */
package dev.resilience.agent.clients.okhttp;
