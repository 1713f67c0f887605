package legacy.hosts.shop;

import java.io.IOException;
import java.sql.SQLException;
import javax.servlet.ServletException;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import legacy.hosts.Downloads;
import legacy.hosts.Orders;
import legacy.jdbc.Sql;
import org.h2.Driver;

/** Makes every kind of call on the container's thread, and answers with how each went. */
public final class ShopServlet extends HttpServlet {
  private static final long serialVersionUID = 1;

  @Override
  public void init() {
    Driver.load();
  }

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    try {
      Sql.execute(System.getProperty("shop.database"), "insert into visits values (1)");
    } catch (SQLException e) {
      throw new ServletException(e);
    }
    response
        .getWriter()
        .print(
            String.join(
                "|",
                Orders.class.getClassLoader().getClass().getSimpleName(),
                Driver.class.getClassLoader().getClass().getSimpleName(),
                Orders.quote(),
                Orders.quoteLater(),
                Orders.suggest(),
                "last good " + Orders.countsWhileDown(),
                Orders.thread(),
                Downloads.firstLine(System.getProperty("shop.catalog")),
                hang()));
  }

  private static String hang() {
    try {
      return "read " + Orders.read(Integer.getInteger("shop.silentPort"));
    } catch (IOException e) {
      return String.valueOf(e.getMessage());
    }
  }

  @Override
  public void destroy() {
    Driver.unload();
  }
}
