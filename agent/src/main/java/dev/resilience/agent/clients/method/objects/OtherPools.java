package dev.resilience.agent.clients.method.objects;

import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.ClassFilter;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.MethodShape;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.agent.weave.Selection;
import dev.resilience.agent.weave.Site;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The lending and taking back in any class whose name ends in {@code Pool}. A pool such as Jedis's
 * sets an object up once it has taken it out, and loses it if a wildcard rule rejects that call.
 */
public final class OtherPools implements Pointcut, Adapter.Factory, Adapter {
  private static final Pattern LENDS_OR_TAKES_BACK =
      Pattern.compile(
          "(get|borrow|acquire|lease|take|obtain|check[oO]ut|check[iI]n|return|release|put|offer"
              + "|giveBack|recycle|free)(Object|Resource|BrokenResource|Connection|Client)?");

  @Override
  public String key() {
    return "other pools";
  }

  @Override
  public boolean giveClues(ClassFilter classFilter) {
    return false;
  }

  @Override
  public boolean mayMatch(ClassShape type) {
    return type.name.endsWith("Pool") && !type.isJdk();
  }

  @Override
  public void select(ClassShape type, Selection selection) {
    for (MethodShape method : type.methods()) {
      // The lending of a JDBC connection is a call under a jdbc rule.
      if (LENDS_OR_TAKES_BACK.matcher(method.name).matches()
          && !method.returnType().equals("java.sql.Connection")) {
        selection.weave(method, "a pool's lending", this);
      }
    }
  }

  @Override
  public Adapter create(Site site) {
    return this;
  }

  @Override
  public boolean wantsArguments() {
    return false;
  }

  @Override
  public ResilienceCall enter(@Nullable Object pool, @Nullable Object @Nullable [] arguments) {
    return CallStack.current().beginExemption();
  }
}
