package legacy.http;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import org.apache.http.HttpEntityEnclosingRequest;
import org.apache.http.HttpHost;
import org.apache.http.HttpResponse;
import org.apache.http.client.config.RequestConfig;
import org.apache.http.client.methods.HttpRequestBase;
import org.apache.http.concurrent.FutureCallback;
import org.apache.http.entity.HttpEntityWrapper;
import org.apache.http.entity.InputStreamEntity;
import org.apache.http.impl.nio.client.CloseableHttpAsyncClient;
import org.apache.http.impl.nio.client.HttpAsyncClientBuilder;
import org.apache.http.impl.nio.client.HttpAsyncClients;

/** Apache HttpAsyncClient 4. Both the future and the callback have to get the outcome. */
public final class Apache4AsyncDriver extends Driver<CloseableHttpAsyncClient> {
  @Override
  CloseableHttpAsyncClient newClient(Ask ask) {
    HttpAsyncClientBuilder builder =
        HttpAsyncClients.custom()
            .setMaxConnTotal(ask.poolSize())
            .setMaxConnPerRoute(ask.poolSize());
    if (ask.via == Ask.Via.INTERCEPTOR) {
      builder.addInterceptorLast(Apache4Driver.LOGIN);
    }
    CloseableHttpAsyncClient client =
        builder
            .setProxy(ask.proxyPort == 0 ? null : new HttpHost("127.0.0.1", ask.proxyPort))
            .build();
    client.start();
    return client;
  }

  @Override
  String send(CloseableHttpAsyncClient client, Ask ask) throws Exception {
    HttpRequestBase request = (HttpRequestBase) Apache4Driver.request(ask);
    if (ask.ownProxyPort != 0) {
      request.setConfig(
          RequestConfig.custom().setProxy(new HttpHost("127.0.0.1", ask.ownProxyPort)).build());
    }
    if (ask.wrapped) {
      // This client reads an entity as a stream, which a template does not have.
      ((HttpEntityEnclosingRequest) request)
          .setEntity(
              new HttpEntityWrapper(new InputStreamEntity(ask.stream(), -1)) {
                @Override
                public boolean isRepeatable() {
                  return true;
                }
              });
    }
    CountDownLatch told = new CountDownLatch(1);
    Future<HttpResponse> response =
        client.execute(
            request,
            Apache4Driver.context(ask),
            new FutureCallback<HttpResponse>() {
              @Override
              public void completed(HttpResponse whole) {
                told.countDown();
              }

              @Override
              public void failed(Exception failure) {
                told.countDown();
              }

              @Override
              public void cancelled() {
                told.countDown();
              }
            });
    told.await();
    return Apache4Driver.answerOf(response.get(), ask);
  }
}
