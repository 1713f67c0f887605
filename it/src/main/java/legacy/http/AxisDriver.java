package legacy.http;

import java.io.InputStream;
import java.util.Hashtable;
import javax.xml.namespace.QName;
import org.apache.axis.AxisFault;
import org.apache.axis.Message;
import org.apache.axis.MessageContext;
import org.apache.axis.SOAPPart;
import org.apache.axis.client.AxisClient;
import org.apache.axis.client.Call;
import org.apache.axis.soap.SOAP12Constants;
import org.apache.axis.soap.SOAPConstants;
import org.apache.axis.transport.http.HTTPConstants;
import org.apache.axis.transport.http.HTTPSender;

/**
 * Axis's transport. It throws the cause of a fault. SOAP 1.2 lets it send a GET, and take every
 * status as a message. It has no other method that carries a body.
 */
@SuppressWarnings("JdkObsolete")
public final class AxisDriver extends Driver<AxisClient> {
  private final HTTPSender sender = new HTTPSender();

  /** Calls an operation as a generated stub does, with SOAP 1.1 over HTTP 1.0. */
  public static Object call(String url) throws Exception {
    Call call = new Call(url);
    call.setUseSOAPAction(true);
    call.setSOAPActionURI("urn:bank/getBalance");
    return call.invoke(new QName("urn:bank", "getBalance"), new Object[] {"alice"});
  }

  @Override
  AxisClient newClient(Ask ask) {
    return new AxisClient();
  }

  @Override
  String send(AxisClient engine, Ask ask) throws Exception {
    MessageContext context = new MessageContext(engine);
    context.setSOAPConstants(SOAPConstants.SOAP12_CONSTANTS);
    context.setProperty(MessageContext.TRANS_URL, ask.url);
    context.setProperty(SOAP12Constants.PROP_WEBMETHOD, ask.method);
    context.setProperty(MessageContext.HTTP_TRANSPORT_VERSION, HTTPConstants.HEADER_PROTOCOL_V11);
    context.setProperty(HTTPConstants.REQUEST_HEADERS, new Hashtable<>(ask.headers));
    if (ask.via != Ask.Via.HEADER) {
      context.setUsername(user);
    }
    Message request = new Message(ask.body == null ? new byte[0] : ask.bytes());
    request.getMimeHeaders().setHeader("Content-Type", "text/plain");
    context.setRequestMessage(request);
    try {
      sender.invoke(context);
      Message response = context.getResponseMessage();
      String[] fallback = response.getMimeHeaders().getHeader(FALLBACK);
      return answer(
          (Integer) context.getProperty(HTTPConstants.MC_HTTP_STATUS_CODE),
          fallback == null ? null : fallback[0],
          (InputStream) ((SOAPPart) response.getSOAPPart()).getCurrentMessage());
    } catch (AxisFault fault) {
      throw fault.detail instanceof Exception ? (Exception) fault.detail : fault;
    }
  }
}
