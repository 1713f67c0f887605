package dev.resilience.rules.read;

import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.nodes.Node;

/** A line and a column, counted from 1. */
final class Place {
  static final Place WHOLE_FILE = new Place(0, 0);

  final int line;
  final int column;

  Place(int line, int column) {
    this.line = line;
    this.column = column;
  }

  static Place of(Mark mark) {
    return new Place(mark.getLine() + 1, mark.getColumn() + 1);
  }

  static Place of(Node node) {
    return of(node.getStartMark());
  }
}
