package dev.resilience.it.http;

import legacy.http.JdkDriver;
import org.junit.jupiter.api.Nested;

class JdkClientIT {
  abstract static class Suite extends ClientSuite {
    @Override
    String api() {
      return "java.net.http.HttpClient.send*";
    }
  }

  @Nested
  class Send extends Suite {
    {
      use(JdkDriver.class);
    }
  }

  /** There the agent has to cancel an exchange itself, since an interrupt does not. */
  @Nested
  class OnJava11 extends ClientCore {
    {
      use(JdkDriver.class).jdk(11);
    }
  }

  @Nested
  class SendAsync extends Suite {
    {
      use(JdkDriver.Async.class);
    }
  }
}
