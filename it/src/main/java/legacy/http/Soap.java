package legacy.http;

import java.io.StringReader;
import javax.xml.namespace.QName;
import javax.xml.transform.Source;
import javax.xml.transform.stream.StreamSource;
import javax.xml.ws.BindingProvider;
import javax.xml.ws.Dispatch;
import javax.xml.ws.Service;
import javax.xml.ws.soap.SOAPBinding;

/** A JAX-WS client. */
public final class Soap {
  private Soap() {}

  public static boolean call(String url, String operation, String thread) {
    Thread.currentThread().setName(thread);
    QName port = new QName("urn:bank", "Accounts");
    Service service = Service.create(new QName("urn:bank", "Bank"));
    service.addPort(port, SOAPBinding.SOAP11HTTP_BINDING, url);
    Dispatch<Source> accounts = service.createDispatch(port, Source.class, Service.Mode.PAYLOAD);
    accounts.getRequestContext().put(BindingProvider.SOAPACTION_USE_PROPERTY, true);
    accounts
        .getRequestContext()
        .put(BindingProvider.SOAPACTION_URI_PROPERTY, "urn:bank/" + operation);
    return accounts.invoke(
            new StreamSource(new StringReader("<" + operation + " xmlns='urn:bank'/>")))
        != null;
  }
}
