package legacy.bench.shop;

import java.net.http.HttpClient;
import legacy.remote.Remote;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Tomcat, Spring MVC, Jackson, HikariCP and H2, all as auto-configuration sets them up. */
@SpringBootApplication
@RestController
public class WebShop {
  private final Stock stock;

  WebShop(Stock stock) {
    this.stock = stock;
  }

  /** It has started once Tomcat listens and the first page is made, which opens the pool. */
  public static void main(String[] args) throws ClassNotFoundException {
    SpringApplication.run(WebShop.class, "--server.address=127.0.0.1", "--server.port=0")
        .getBean(WebShop.class)
        .page();
    Remote.main(args);
  }

  @GetMapping("/stock")
  public String page() {
    return "stock " + stock.count();
  }

  @Bean
  HttpClient client() {
    return HttpClient.newHttpClient();
  }
}
