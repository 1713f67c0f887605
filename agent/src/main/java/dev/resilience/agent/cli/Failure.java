package dev.resilience.agent.cli;

/** Ends a command with exit status 1. The message says what is wrong, and what to do. */
final class Failure extends Exception {
  private static final long serialVersionUID = 1L;

  Failure(String message) {
    super(message);
  }
}
