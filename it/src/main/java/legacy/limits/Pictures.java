package legacy.limits;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Methods with large answers or large arguments, none of which the application keeps. */
public final class Pictures {
  private static final int BYTES = 200_000;
  private static volatile boolean down;

  private Pictures() {}

  /** An answer that the agent cannot copy. */
  public static final class Album {
    final List<StringBuilder> pages = new ArrayList<>();
  }

  public static byte[] picture(int id) {
    failIfDown();
    return new byte[BYTES];
  }

  public static Album album(int id) {
    Album album = new Album();
    album.pages.add(new StringBuilder(BYTES));
    return album;
  }

  public static int count(String document) {
    return document.length();
  }

  public static String title(int id) {
    failIfDown();
    return "title " + id;
  }

  private static void failIfDown() {
    if (down) {
      throw new IllegalStateException("down");
    }
  }

  /** Returns by how many megabytes the live heap has grown. */
  public static int serve(int calls) {
    long before = liveBytes();
    char[] text = new char[BYTES];
    for (int id = 0; id < calls; id++) {
      picture(id);
      album(id);
      Arrays.fill(text, (char) id);
      count(new String(text));
    }
    return (int) ((liveBytes() - before) >> 20);
  }

  private static long liveBytes() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }

  public static int pictureSize(int id) {
    return picture(id).length;
  }

  public static void goDown() {
    down = true;
  }
}
