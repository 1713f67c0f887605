package dev.resilience.rules;

/** An error or a warning, and its place in the file. */
public final class Problem {
  public final String file;

  /** Lines count from 1. The line is 0 for a problem with the file as a whole. */
  public final int line;

  public final int column;
  public final String message;

  public Problem(String file, int line, int column, String message) {
    this.file = file;
    this.line = line;
    this.column = column;
    this.message = message;
  }

  @Override
  public String toString() {
    return line == 0 ? file + ": " + message : file + ":" + line + ":" + column + ": " + message;
  }
}
