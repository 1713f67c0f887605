package legacy.soak;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import legacy.http.Ask;
import legacy.http.Driver;

/** Methods for rules to name. Each takes a roll from 0 to 99, which decides its fault. */
final class Prices {
  String blocking(int roll) throws InterruptedException {
    return price(roll);
  }

  String pooled(int roll) throws InterruptedException {
    return price(roll);
  }

  String listPrice(int roll) {
    return "price " + roll;
  }

  CompletableFuture<String> later(int roll) {
    if (roll < 5) {
      return new CompletableFuture<>();
    }
    if (roll < 15) {
      return CompletableFuture.failedFuture(new IllegalStateException("no price"));
    }
    return new CompletableFuture<String>()
        .completeOnTimeout(listPrice(roll), roll < 25 ? 80 : 1, TimeUnit.MILLISECONDS);
  }

  /** Has a rule only in every other version of the rules. */
  String seasonal(int roll) {
    return listPrice(roll);
  }

  String checkout(String client, Ask charge) throws Exception {
    return Driver.send(client, charge);
  }

  private String price(int roll) throws InterruptedException {
    if (roll < 3) {
      Thread.sleep(Long.MAX_VALUE);
    }
    if (roll < 15) {
      throw new IllegalStateException("no price");
    }
    return listPrice(roll);
  }
}
