package legacy.consumers;

import java.util.List;

/** The application's use of one broker. */
public interface BrokerClient {
  void send(String address, String queue, List<String> bodies) throws Exception;

  /** Starts a consumer that is written in this style. Closing the result stops it in good order. */
  AutoCloseable consume(String address, String queue, String style, Handler handler)
      throws Exception;
}
