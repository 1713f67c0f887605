/**
 * Serves RxJava 2 and 3, which differ in their packages. Compiled against Reactive Streams, and
 * loaded beside the application's copy of RxJava.
 */
package dev.resilience.agent.clients.rxjava.v2;
