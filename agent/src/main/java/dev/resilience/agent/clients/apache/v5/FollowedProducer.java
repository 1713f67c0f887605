package dev.resilience.agent.clients.apache.v5;

import dev.resilience.agent.protocols.http.SendQueues;
import dev.resilience.agent.protocols.http.Upload;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.http.EndpointDetails;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.ProtocolVersion;
import org.apache.hc.core5.http.nio.AsyncRequestProducer;
import org.apache.hc.core5.http.nio.DataStreamChannel;
import org.apache.hc.core5.http.nio.RequestChannel;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/** The caller's producer, which reports each part of the body that the connection takes. */
final class FollowedProducer implements AsyncRequestProducer {
  private final AsyncRequestProducer own;
  private final Upload upload;
  private final HttpClientContext context;

  FollowedProducer(AsyncRequestProducer own, Upload upload, HttpClientContext context) {
    this.own = own;
    this.upload = upload;
    this.context = context;
  }

  @Override
  public void produce(DataStreamChannel channel) throws IOException {
    own.produce(
        new DataStreamChannel() {
          @Override
          public int write(ByteBuffer data) throws IOException {
            int taken = channel.write(data);
            if (taken > 0) {
              upload.moved(taken, FollowedProducer.this::ports);
            }
            return taken;
          }

          @Override
          public void requestOutput() {
            channel.requestOutput();
          }

          @Override
          public void endStream() throws IOException {
            channel.endStream();
          }

          @Override
          public void endStream(@Nullable List<? extends Header> trailers) throws IOException {
            channel.endStream(trailers);
          }
        });
  }

  private int ports() {
    EndpointDetails connection = context.getEndpointDetails();
    ProtocolVersion version = context.getProtocolVersion();
    return connection == null || version == null || version.getMajor() > 1
        ? 0
        : SendQueues.keyOfAddresses(connection.getLocalAddress(), connection.getRemoteAddress());
  }

  @Override
  public void sendRequest(RequestChannel channel, HttpContext given)
      throws HttpException, IOException {
    own.sendRequest(channel, given);
  }

  @Override
  public int available() {
    return own.available();
  }

  @Override
  public boolean isRepeatable() {
    return own.isRepeatable();
  }

  @Override
  public void failed(Exception cause) {
    own.failed(cause);
  }

  @Override
  public void releaseResources() {
    own.releaseResources();
  }
}
