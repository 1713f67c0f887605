package dev.resilience.agent.clients.jdkhttp.java11;

import dev.resilience.agent.protocols.http.Upload;
import java.net.http.HttpRequest;
import java.nio.ByteBuffer;
import java.util.concurrent.Flow;
import java.util.function.IntSupplier;

/** The caller's body, which reports each part that the client asks for. */
final class FollowedPublisher implements HttpRequest.BodyPublisher {
  private final HttpRequest.BodyPublisher own;
  private final Upload upload;
  private final IntSupplier ports;

  FollowedPublisher(HttpRequest.BodyPublisher own, Upload upload, IntSupplier ports) {
    this.own = own;
    this.upload = upload;
    this.ports = ports;
  }

  @Override
  public long contentLength() {
    return own.contentLength();
  }

  @Override
  public void subscribe(Flow.Subscriber<? super ByteBuffer> client) {
    upload.pause();
    own.subscribe(
        new Flow.Subscriber<ByteBuffer>() {
          @Override
          public void onNext(ByteBuffer part) {
            upload.moved(part.remaining(), ports);
            client.onNext(part);
          }

          @Override
          public void onSubscribe(Flow.Subscription subscription) {
            client.onSubscribe(subscription);
          }

          @Override
          public void onError(Throwable failure) {
            client.onError(failure);
          }

          @Override
          public void onComplete() {
            client.onComplete();
          }
        });
  }
}
