package legacy.results;

import java.io.IOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.AsyncAnnotationBeanPostProcessor;
import org.springframework.scheduling.annotation.AsyncResult;

/** Calls a method of Spring's through the proxy that makes it asynchronous. */
public final class AsyncBeans {
  private AsyncBeans() {}

  public interface Reports {
    Future<String> make(String script) throws IOException, InterruptedException;
  }

  public static class Maker implements Reports {
    @Async
    @Override
    public Future<String> make(String script) throws IOException, InterruptedException {
      return new AsyncResult<>(Script.run(script));
    }
  }

  public static String await(boolean proxiesTheClass, String script)
      throws IOException, InterruptedException {
    AsyncAnnotationBeanPostProcessor spring = new AsyncAnnotationBeanPostProcessor();
    spring.setExecutor(ForkJoinPool.commonPool());
    spring.setProxyTargetClass(proxiesTheClass);
    spring.setBeanFactory(new DefaultListableBeanFactory());
    Reports reports = (Reports) spring.postProcessAfterInitialization(new Maker(), "reports");
    try {
      return reports.make(script).get();
    } catch (ExecutionException e) {
      return Script.describe(e);
    }
  }
}
