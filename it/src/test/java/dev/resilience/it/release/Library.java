package dev.resilience.it.release;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** One row of {@code library-versions.txt}: a library that the agent has an adapter for. */
record Library(String name, Release oldest, Release newest) {
  /** The first coordinates are the library's own, and any others go with that version. */
  record Release(List<String> coordinates, List<String> tests) {
    String version() {
      return coordinates.get(0).split(":", -1)[2];
    }
  }

  static List<Library> all() throws IOException {
    try (InputStream table = Library.class.getResourceAsStream("/library-versions.txt")) {
      return new String(table.readAllBytes(), UTF_8)
          .replaceAll("\n +", " ")
          .lines()
          .filter(line -> !line.isBlank() && !line.startsWith("#"))
          .map(Library::of)
          .toList();
    }
  }

  private static Library of(String row) {
    String[] cells = row.split(" *\\| *", -1);
    return new Library(
        cells[0],
        new Release(words(cells[1]), words(cells[3])),
        new Release(words(cells[2]), words(cells[cells.length - 1])));
  }

  private static List<String> words(String cell) {
    return List.of(cell.split(" +", -1));
  }
}
