package dev.resilience.rules.importer;

import dev.resilience.rules.schema.Spelling;

/** A file that cannot be imported. The message is one line that names the place and the cause. */
public final class ImportException extends Exception {
  private static final long serialVersionUID = 1;

  ImportException(String place, String reason) {
    super(Spelling.oneLine(place + ": " + reason));
  }
}
