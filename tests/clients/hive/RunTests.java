import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/**
 * Usage: RunTests RESULTS CLASS...
 *
 * <p>Writes a line to RESULTS for each test: CLASS.METHOD, a tab, and why it failed, if it did.
 * Stack traces go to standard error.
 */
public class RunTests extends RunListener {
  private final Map<String, String> outcomes = new LinkedHashMap<>();

  public static void main(String[] arguments) throws Exception {
    try (PrintWriter results = new PrintWriter(arguments[0])) {
      for (int at = 1; at < arguments.length; at++) {
        dropLeftovers();
        RunTests listener = new RunTests();
        JUnitCore junit = new JUnitCore();
        junit.addListener(listener);
        junit.run(Class.forName(arguments[at]));
        listener.outcomes.forEach((name, problem) -> results.println(name + "\t" + problem));
        results.flush();
      }
    }
    // The tests leave threads behind.
    System.exit(0);
  }

  /** Each class expects a metastore of its own, and some count every table in it. */
  private static void dropLeftovers() throws Exception {
    try (HiveMetaStoreClient client = new HiveMetaStoreClient(MetastoreConf.newMetastoreConf())) {
      for (String database : client.getAllDatabases()) {
        if (!database.equals("default")) {
          client.dropDatabase(database, true, true, true);
        }
      }
      for (String table : client.getAllTables("default")) {
        client.dropTable("default", table);
      }
    }
  }

  private static String name(Description test) {
    String owner = test.getClassName().replaceFirst(".*\\.", "");
    String method = test.getMethodName();
    return method == null ? owner : owner + "." + method.replaceFirst("\\[.*", "");
  }

  @Override
  public void testStarted(Description test) {
    outcomes.put(name(test), "");
  }

  @Override
  public void testAssumptionFailure(Failure failure) {
    outcomes.remove(name(failure.getDescription()));
  }

  @Override
  public void testFailure(Failure failure) {
    String name = name(failure.getDescription());
    System.err.println("FAILED " + name + "\n" + failure.getTrace());

    Throwable error = failure.getException();
    String problem = error + (error.getCause() == null ? "" : ": " + error.getCause());
    // A test's own failure says more than that of the clean-up after it.
    if (outcomes.getOrDefault(name, "").isEmpty()) {
      outcomes.put(name, problem.replaceAll("org\\.apache\\.[a-z.]+", "").replaceAll("\\s+", " "));
    }
  }
}
