package legacy.tcp;

import java.io.IOException;
import javax.servlet.GenericServlet;
import javax.servlet.ServletRequest;
import javax.servlet.ServletResponse;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.startup.Tomcat;

/** A servlet in Tomcat that asks the mainframe for each request. */
public final class Branch extends GenericServlet {
  private static final long serialVersionUID = 1;

  private final int mainframePort;

  private Branch(int mainframePort) {
    this.mainframePort = mainframePort;
  }

  /** Returns the port that it is served on. */
  public static int serve(int mainframePort) throws LifecycleException {
    Tomcat tomcat = new Tomcat();
    tomcat.setSilent(true);
    tomcat.setPort(0);
    tomcat.getConnector().setProperty("address", "127.0.0.1");
    Context context = tomcat.addContext("/bank", null);
    Tomcat.addServlet(context, "branch", new Branch(mainframePort));
    for (String mapping : new String[] {"/", "/loans/*", "/rates", "*.do"}) {
      context.addServletMappingDecoded(mapping, "branch");
    }
    tomcat.start();
    return tomcat.getConnector().getLocalPort();
  }

  @Override
  public void service(ServletRequest request, ServletResponse response) throws IOException {
    // Spring's dispatcher leaves the pattern of the handler that it has chosen in this attribute.
    request.setAttribute(
        "org.springframework.web.servlet.HandlerMapping.bestMatchingPattern",
        request.getParameter("pattern"));
    response.getWriter().print(Mainframe.askOnce(mainframePort, "balance"));
  }
}
