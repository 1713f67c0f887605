package dev.resilience.agent.clients.consumers.jms;

import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.ClassFilter;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.MethodShape;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.agent.weave.Selection;
import dev.resilience.agent.weave.Site;

/** Selects any provider's connections, sessions and consumers, and any class of listener. */
public final class JmsPointcut implements Pointcut, Adapter.Factory {
  private static final String[] PACKAGES = {"javax.jms.", "jakarta.jms."};
  private static final String[] CONSUMERS = {"MessageConsumer", "JMSConsumer"};
  private static final String[] OWNERS = {"Connection", "Session", "JMSContext"};
  private static final String[] LISTENERS = {"MessageListener"};

  @Override
  public String key() {
    return "JMS consumers";
  }

  @Override
  public boolean giveClues(ClassFilter classFilter) {
    for (String api : PACKAGES) {
      String path = api.replace('.', '/');
      classFilter.addConstant("(L" + path + "Message;)V");
      classFilter.addConstant("()L" + path + "Message;");
      classFilter.addConstant("(ZI)L" + path + "Session;");
      classFilter.addConstant("(L" + path + "Destination;)L" + path + "MessageConsumer;");
      classFilter.addConstant("(L" + path + "Destination;)L" + path + "JMSConsumer;");
    }
    return true;
  }

  /** A JDK proxy only passes calls on, and the agent's own listener is one. */
  @Override
  public boolean mayMatch(ClassShape type) {
    return !type.isJdk()
        && !type.name.contains(".$Proxy")
        && type.mayMention("/jms/")
        && (isAny(type, CONSUMERS) || isAny(type, OWNERS) || isAny(type, LISTENERS));
  }

  private static boolean isAny(ClassShape type, String[] simpleNames) {
    for (ClassShape supertype : type.hierarchy()) {
      for (String api : PACKAGES) {
        for (int i = 0; supertype.name.startsWith(api) && i < simpleNames.length; i++) {
          if (supertype.name.equals(api + simpleNames[i])) {
            return true;
          }
        }
      }
    }
    return false;
  }

  @Override
  public void select(ClassShape type, Selection selection) {
    boolean isConsumer = isAny(type, CONSUMERS);
    boolean isOwner = isAny(type, OWNERS);
    boolean isListener = isAny(type, LISTENERS);
    for (MethodShape method : type.methods()) {
      boolean wanted =
          (isConsumer && (isOfConsumer(method) || isStop(method)))
              || (isOwner && (makesConsumerOrSession(method) || isStop(method)))
              || (isListener && method.signature().matches("onMessage\\(L\\w+/jms/Message;\\)"));
      if (wanted && method.isInheritable()) {
        selection.weave(method, key(), this);
      }
    }
  }

  private static boolean isOfConsumer(MethodShape method) {
    return method
        .signature()
        .matches(
            "receive(NoWait)?\\(J?\\)|receiveBody(NoWait)?\\(Ljava/lang/Class;J?\\)"
                + "|setMessageListener\\(L\\w+/jms/MessageListener;\\)|getMessageListener\\(\\)");
  }

  private static boolean isStop(MethodShape method) {
    return method.signature().equals("close()") || method.signature().equals("stop()");
  }

  private static boolean makesConsumerOrSession(MethodShape method) {
    return method.name.startsWith("create")
        && method.returnType().matches(".*(Session|Consumer|Receiver|Subscriber)");
  }

  @Override
  public Adapter create(Site site) {
    return JmsAdapters.of(site);
  }
}
