package demo.services;

import java.io.IOException;

/** Service B. It knows the products itself, and asks C whether one is available. */
public final class Orders {
  private Orders() {}

  /** Takes its port and C's URL. */
  public static void main(String[] args) throws IOException {
    Downstream inventory = new Downstream(args[1]);
    new Service(16)
        .page("/quote", () -> "teapot, price 12, " + inventory.get("/availability"))
        .page("/products", () -> "teapot, kettle, mug")
        .serve(args[0]);
  }
}
