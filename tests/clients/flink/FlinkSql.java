import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.ExceptionUtils;

/**
 * A Flink mini-cluster on loopback that runs SQL until its input ends. The argument creates the
 * catalog "lake". Each line of input is {"mode": "batch" or "streaming", "sql": ...}, and is
 * answered with {"rows": ...} or {"error": ...} once its job has finished.
 */
public class FlinkSql {
    static final String LOOPBACK = "127.0.0.1";

    static MiniCluster startCluster() throws Exception {
        Configuration settings = new Configuration();
        for (String key : List.of("jobmanager.bind-host", "jobmanager.rpc.address", "rest.address",
                "rest.bind-address", "taskmanager.bind-host", "taskmanager.host")) {
            settings.setString(key, LOOPBACK);
        }
        settings.setString("rest.bind-port", "0");
        settings.setString("security.delegation.tokens.enabled", "false");
        MiniCluster cluster = new MiniCluster(new MiniClusterConfiguration.Builder()
                .setConfiguration(settings)
                .setCommonBindAddress(LOOPBACK)
                .setNumSlotsPerTaskManager(4)
                .build());
        cluster.start();
        return cluster;
    }

    static TableEnvironment connect(MiniCluster cluster, String mode, String createCatalog)
            throws Exception {
        TableEnvironment session = TableEnvironment.create(Configuration.fromMap(Map.of(
                "execution.target", "remote",
                "rest.address", LOOPBACK,
                "rest.port", String.valueOf(cluster.getRestAddress().get().getPort()),
                "execution.runtime-mode", mode,
                "parallelism.default", "2",
                "restart-strategy.type", "none", // A failed commit must fail the test.
                "table.exec.iceberg.infer-source-parallelism", "false")));
        if (mode.equals("streaming")) {
            session.getConfig().set("execution.checkpointing.interval", "500 ms");
        }
        session.executeSql(createCatalog);
        return session;
    }

    static List<Object[]> run(TableEnvironment session, String sql) throws Exception {
        TableResult result = session.executeSql(sql);
        List<Object[]> rows = new ArrayList<>();
        try (CloseableIterator<Row> found = result.collect()) {
            found.forEachRemaining(row ->
                    rows.add(IntStream.range(0, row.getArity()).mapToObj(row::getField).toArray()));
        }
        return rows;
    }

    public static void main(String[] arguments) throws Exception {
        PrintStream answers = System.out;
        System.setOut(System.err);
        ObjectMapper json = new ObjectMapper();
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        try (MiniCluster cluster = startCluster()) {
            Map<String, TableEnvironment> sessions = Map.of(
                    "batch", connect(cluster, "batch", arguments[0]),
                    "streaming", connect(cluster, "streaming", arguments[0]));
            for (String line; (line = input.readLine()) != null; ) {
                Map<?, ?> request = json.readValue(line, Map.class);
                Object answer;
                try {
                    TableEnvironment session = sessions.get(request.get("mode"));
                    answer = Map.of("rows", run(session, (String) request.get("sql")));
                } catch (Exception error) {
                    answer = Map.of("error", ExceptionUtils.stringifyException(error));
                }
                answers.write(json.writeValueAsBytes(answer));
                answers.println();
            }
        }
        System.exit(0); // Iceberg's pools keep threads.
    }
}
