import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.metastore.TableType;
import org.apache.hadoop.hive.metastore.api.*;

/**
 * Takes Hive's own client through a database's life, and prints what it sees as "step: result".
 * Each release turns the same source into its own forms of the calls.
 *
 * <p>Usage: java HiveClientTour.java URI DATABASE FIRST_POINTER SECOND_POINTER
 */
public class HiveClientTour {
    interface Call {
        void run() throws Exception;
    }

    static HiveMetaStoreClient client;
    static String db;

    public static void main(String[] arguments) throws Exception {
        HiveConf conf = new HiveConf(new Configuration(), HiveClientTour.class);
        conf.set("hive.metastore.uris", arguments[0]);
        client = new HiveMetaStoreClient(conf);
        db = arguments[1];
        show("client", HiveMetaStoreClient.class.getPackage().getImplementationVersion());
        connecting();
        createDatabase();
        tables();
        commit(arguments[2], arguments[3]);
        dropDatabase();
        client.close();
    }

    static void connecting() throws Exception {
        client.flushCache();
        show("direct sql", client.getMetaConf("hive.metastore.try.direct.sql"));
        show("functions", client.getAllFunctions().getFunctionsSize());
    }

    static void createDatabase() throws Exception {
        client.createDatabase(new Database(db, "a tour", null, new HashMap<>()));
        Database database = client.getDatabase(db);
        showFailure("database again", () -> client.createDatabase(database));
        database.putToParameters("team", "north");
        client.alterDatabase(db, database);
        show("database parameter", client.getDatabase(db).getParameters().get("team"));
        show("database listed", client.getAllDatabases().contains(db));
        show("databases by pattern", client.getDatabases(db + "*").equals(List.of(db)));
    }

    static void tables() throws Exception {
        client.createTable(table("plain", TableType.EXTERNAL_TABLE, Map.of("EXTERNAL", "TRUE")));
        client.createTable(table("view", TableType.VIRTUAL_VIEW, Map.of("comment", "seen")));
        Table table = client.getTable(db, "plain");
        showFailure("table again", () -> client.createTable(table));
        table.setTableName("renamed");
        table.getSd().addToCols(new FieldSchema("name", "string", null));
        client.alter_table(db, "plain", table);
        showFailure("old name", () -> client.getTable(db, "plain"));

        show("tables", new TreeSet<>(client.getAllTables(db)));
        show("tables by pattern", client.getTables(db, "ren*"));
        show("tables by type", client.getTables(db, "*", TableType.VIRTUAL_VIEW));
        show("table meta", client.getTableMeta(db, "v*", List.of()).get(0).getComments());
        show("bulk", client.getTableObjectsByName(db, List.of("renamed", "view", "none")).size());
        show("fields", client.getFields(db, "renamed").stream().map(f -> f.getName()).toList());
        show("schema", client.getSchema(db, "renamed").size());
        client.dropTable(db, "view");
        show("dropped table exists", client.tableExists(db, "view"));
    }

    static void commit(String first, String second) throws Exception {
        client.createTable(table("ice", TableType.EXTERNAL_TABLE,
                Map.of("EXTERNAL", "TRUE", "table_type", "ICEBERG", "metadata_location", first)));
        LockComponent component = new LockComponent(LockType.EXCLUSIVE, LockLevel.TABLE, db);
        component.setTablename("ice");
        component.setOperationType(DataOperationType.NO_TXN);
        LockResponse lock = client.lock(new LockRequest(List.of(component), "tour", "localhost"));
        client.heartbeat(0, lock.getLockid());
        show("lock", client.checkLock(lock.getLockid()).getState());
        ShowLocksRequest mine = new ShowLocksRequest();
        mine.setDbname(db);
        show("locks held", client.showLocks(mine).getLocksSize());

        Table table = client.getTable(db, "ice");
        table.putToParameters("previous_metadata_location", first);
        table.putToParameters("metadata_location", second);
        client.alter_table_with_environmentContext(db, "ice", table, new EnvironmentContext(
                new HashMap<>(Map.of("expected_parameter_key", "metadata_location",
                                     "expected_parameter_value", first))));
        client.unlock(lock.getLockid());
        show("locks left", client.showLocks(mine).getLocksSize());
        show("pointer", client.getTable(db, "ice").getParameters().get("metadata_location"));
        String filter = "hive_filter_field_params__table_type like \"ICEBERG\"";
        show("tables by filter", client.listTableNamesByFilter(db, filter, (short) -1));
    }

    static void dropDatabase() throws Exception {
        showFailure("drop without cascade", () -> client.dropDatabase(db));
        client.dropDatabase(db, true, false, true);
        showFailure("dropped database", () -> client.getDatabase(db));
    }

    static Table table(String name, TableType type, Map<String, String> parameters) {
        StorageDescriptor storage = new StorageDescriptor();
        storage.addToCols(new FieldSchema("id", "int", null));
        String serde = "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe";
        storage.setSerdeInfo(new SerDeInfo(null, serde, new HashMap<>()));
        return new Table(name, db, "tour", 0, 0, 0, storage, new ArrayList<>(),
                new HashMap<>(parameters), null, null, type.name());
    }

    static void show(String step, Object result) {
        System.out.println(step + ": " + result);
    }

    static void showFailure(String step, Call call) {
        try {
            call.run();
            show(step, "no exception");
        } catch (Exception error) {
            error.printStackTrace();
            show(step, error.getClass().getSimpleName());
        }
    }
}
