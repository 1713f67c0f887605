package dev.resilience.rules.read;

import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.CollectionStartEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.NodeEvent;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;

/**
 * Stops before the tree is too large for the application's heap. A node takes some 250 bytes there
 * and as few as two in the file, so a limit on the file's size is not enough.
 */
public final class BoundedParser extends ParserImpl {
  private static final int MOST_NODES = 300_000;

  private final HeapAllowance heap;
  private int nodes;

  /** Its message is fit for the user. */
  public static final class TooManyNodesException extends YAMLException {
    private static final long serialVersionUID = 1L;

    TooManyNodesException() {
      super("the file has more than 300,000 keys and values");
    }
  }

  public BoundedParser(StreamReader stream, LoaderOptions options) {
    this(stream, options, new HeapAllowance(Long.MAX_VALUE));
  }

  BoundedParser(StreamReader stream, LoaderOptions options, HeapAllowance heap) {
    super(stream, options);
    this.heap = heap;
  }

  @Override
  public Event getEvent() {
    Event event = super.getEvent();
    if (event instanceof NodeEvent && ++nodes > MOST_NODES) {
      throw new TooManyNodesException();
    }
    if (event instanceof ScalarEvent) {
      heap.takeForNode(((ScalarEvent) event).getTag());
    } else if (event instanceof CollectionStartEvent) {
      heap.takeForNode(((CollectionStartEvent) event).getTag());
    }
    return event;
  }
}
