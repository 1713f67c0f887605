package dev.resilience.agent.clients.jdkhttp.java11;

import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.Flow;

/** The unread body of a failed response, which a retry or a fallback may yet replace. */
final class HeldBody {
  final HttpResponse.ResponseInfo info;
  final Flow.Publisher<List<ByteBuffer>> body;

  HeldBody(HttpResponse.ResponseInfo info, Flow.Publisher<List<ByteBuffer>> body) {
    this.info = info;
    this.body = body;
  }
}
