package demo.services;

import java.io.IOException;

/** Service A. An order needs the whole chain; the catalog needs only B. */
public final class Storefront {
  private Storefront() {}

  /** Takes its port and B's URL. */
  public static void main(String[] args) throws IOException {
    Downstream orders = new Downstream(args[1]);
    new Service(16)
        .page("/order", () -> orders.get("/quote"))
        .page("/catalog", () -> orders.get("/products"))
        .serve(args[0]);
  }
}
