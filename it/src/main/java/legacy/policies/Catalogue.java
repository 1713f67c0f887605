package legacy.policies;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Methods that have fallbacks. */
@SuppressWarnings("DoNotCallSuggester") // Some are there to fail.
public final class Catalogue {
  private static final Map<String, Catalogue> SHOPS = new ConcurrentHashMap<>();

  private final String shop;
  private volatile boolean down;

  private Catalogue(String shop) {
    this.shop = shop;
  }

  private static Catalogue of(String shop) {
    return SHOPS.computeIfAbsent(shop, Catalogue::new);
  }

  public static int stock(String key) {
    return Script.act(key).length();
  }

  public static List<String> tags(String key) {
    return Collections.singletonList(Script.act(key));
  }

  public static void audit(String key) {
    Script.act(key);
  }

  public static String counted(String key) {
    return Script.act(key);
  }

  public static String priceIn(String shop, String key) {
    return of(shop).price(key);
  }

  String price(String key) {
    return Script.act(key);
  }

  String listPrice(String key) {
    return "plain " + key;
  }

  String listPrice(String key, IllegalStateException failure) {
    return shop + " " + key + " after " + failure.getMessage();
  }

  public static String supplied(String key) {
    return Script.act(key);
  }

  public static String chained(String key) {
    return Script.act(key);
  }

  public static String hopeless(String key) {
    return Script.act(key);
  }

  public static String circular(String key) {
    return Script.act(key);
  }

  public static String crowded(String key) {
    return Script.act(key);
  }

  static String broken(String key) {
    throw new UnsupportedOperationException(key);
  }

  static String asleep(String key) {
    return Script.act("sleep after " + key);
  }

  static String held(String key) {
    return Script.act("hold after " + key);
  }

  public static String uploadText(String text) throws IOException {
    return upload(new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8)));
  }

  static String upload(InputStream content) throws IOException {
    throw new IOException("broke off after " + content.read());
  }

  static String spool(InputStream content) throws IOException {
    return "spooled " + content.available();
  }

  public static void goDown(String shop) {
    of(shop).down = true;
  }

  /** Uses up its own answer, as callers do. */
  public static String find(String shop, String item) {
    List<String> found = of(shop).search(new ArrayList<>(Collections.singleton(item)));
    String text = found.toString();
    found.clear();
    return text;
  }

  /** Uses up its argument. */
  List<String> search(List<String> items) {
    List<String> found = new ArrayList<>(Arrays.asList(shop, items.remove(0)));
    if (down) {
      throw new IllegalStateException("down");
    }
    return found;
  }
}
