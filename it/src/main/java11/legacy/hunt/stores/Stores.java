package legacy.hunt.stores;

import java.util.Map;
import legacy.hunt.model.Answers;
import legacy.hunt.model.Area;
import legacy.hunt.model.Damage;
import legacy.hunt.model.Kind;
import legacy.hunt.model.Program;
import legacy.hunt.model.Step;
import legacy.hunt.model.Store;
import legacy.hunt.run.Application;
import legacy.hunt.run.Client;
import legacy.hunt.run.Scope;
import legacy.stores.StoreClient;
import org.jspecify.annotations.Nullable;

/** Performs one run's steps on its store. All workers share one client. */
public final class Stores implements Client {
  private final Application application;
  private final StoreClient client;
  private volatile @Nullable String lastAcknowledged;

  public Stores(Application application) throws ReflectiveOperationException {
    this.application = application;
    Program program = application.program;
    client =
        Class.forName(program.setup.store.clientClass)
            .asSubclass(StoreClient.class)
            .getConstructor(int.class)
            .newInstance(Integer.parseInt(program.addressesOf(Area.STORE).get(0)));
  }

  @Override
  public String perform(Step step, Scope scope) throws Exception {
    try {
      if (step.kind == Kind.STORE) {
        String id =
            Store.prefixOf(application.program.run) + Answers.origin(step.id, scope.execution);
        client.write(id);
        lastAcknowledged = id;
      } else {
        readBack();
      }
      return Answers.DONE;
    } catch (Exception thrown) {
      if (!client.catches(thrown)) {
        application.note(Damage.FOREIGN_EXCEPTION, thrown.toString());
      }
      throw thrown;
    }
  }

  private void readBack() throws Exception {
    String id = lastAcknowledged;
    if (id != null && client instanceof StoreClient.Reading) {
      String reply = ((StoreClient.Reading) client).read(id);
      if (!id.equals(reply)) {
        application.note(Damage.WRONG_REPLY, "asked for " + id + ", and got " + reply);
      }
    }
  }

  @Override
  public void inspect(Map<Damage, String> damage) {}

  @Override
  public void close() {
    try {
      client.close();
    } catch (Exception broken) {
      // The probes have shown that already.
    }
  }
}
