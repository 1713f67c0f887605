/**
 * All of the core that a client or a protocol may use. It depends on {@code runtime} and the rules.
 *
 * <p>A client finds a call's {@link Route}, describes the call as an {@link Operation}, and hands
 * both to {@link Calls}. An operation may also implement {@link RemoteCall}, {@link
 * ApplicationCode}, {@link AsyncOperation}, {@link FallbackAnswers} or {@link MultiPart}.
 */
package dev.resilience.agent.spi;
