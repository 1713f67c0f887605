package demo.services;

import java.io.IOException;

/** Service C, the only one that calls D. */
public final class Inventory {
  private final Downstream warehouse;

  private Inventory(Downstream warehouse) {
    this.warehouse = warehouse;
  }

  /** Takes its port and D's URL. */
  public static void main(String[] args) throws IOException {
    Inventory inventory = new Inventory(new Downstream(args[1]));
    new Service(16).page("/availability", () -> "stock " + inventory.stock()).serve(args[0]);
  }

  private String stock() throws IOException, InterruptedException {
    return warehouse.get("/stock");
  }
}
