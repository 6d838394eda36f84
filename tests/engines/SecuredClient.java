import java.io.*;
import java.security.PrivilegedExceptionAction;
import java.util.*;
import java.util.concurrent.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.*;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.hive.HiveCatalog;
import org.apache.iceberg.types.Types;

/**
 * Hive's client and Iceberg's catalog, signing in afresh for each line of standard input.
 *
 * <p>A line has tabs between: a principal and its keytab, or "token" and a delegation token;
 * settings, as "key=value" with spaces between; an action; and its arguments. The answer is a line
 * that starts with "ok" or "failed".
 */
public class SecuredClient {
    static final String SIGNATURE = "metastore";

    public static void main(String[] arguments) throws Exception {
        Configuration security = new Configuration();
        security.set("hadoop.security.authentication", "kerberos");
        UserGroupInformation.setConfiguration(security);
        HiveConf common = new HiveConf(security, SecuredClient.class);
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            try {
                System.out.println("ok " + answer(new HiveConf(common), line.split("\t")));
            } catch (Exception error) {
                error.printStackTrace();
                System.out.println("failed " + describe(error).replace('\n', ' '));
            }
        }
    }

    static String describe(Throwable error) {
        return error + (error.getCause() == null ? "" : ": " + describe(error.getCause()));
    }

    static Object answer(HiveConf conf, String[] fields) throws Exception {
        for (String setting : fields[2].split(" ")) {
            conf.set(setting.split("=")[0], setting.split("=", 2)[1]);
        }
        String[] arguments = Arrays.copyOfRange(fields, 4, fields.length);
        PrivilegedExceptionAction<Object> action = () -> act(conf, fields[3], arguments);
        return signIn(conf, fields[0], fields[1]).doAs(action);
    }

    static UserGroupInformation signIn(HiveConf conf, String name, String proof) throws Exception {
        if (!name.equals("token")) {
            return UserGroupInformation.loginUserFromKeytabAndReturnUGI(name, proof);
        }
        Token<?> token = new Token<>();
        token.decodeFromUrlString(proof);
        token.setService(new Text(SIGNATURE));
        conf.set("hive.metastore.token.signature", SIGNATURE);
        // It has no ticket, and a name that the server must not believe.
        UserGroupInformation user = UserGroupInformation.createRemoteUser("claimed");
        user.addToken(token);
        return user;
    }

    static Object act(HiveConf conf, String action, String[] arguments) throws Exception {
        return switch (action) {
            case "commit" -> commit(conf, TableIdentifier.of(arguments[0], arguments[1]));
            case "owner" -> {
                Path path = new Path(arguments[0]);
                yield path.getFileSystem(conf).getFileStatus(path).getOwner();
            }
            default -> {
                HiveMetaStoreClient client = new HiveMetaStoreClient(conf);
                try {
                    yield call(client, action, arguments);
                } finally {
                    client.close();
                }
            }
        };
    }

    static Object call(HiveMetaStoreClient client, String action, String[] arguments)
            throws Exception {
        switch (action) {
            case "databases":
                return String.join(",", client.getAllDatabases());
            case "create-database":
                client.createDatabase(new Database(arguments[0], null, null, new HashMap<>()));
                return client.getDatabase(arguments[0]).getLocationUri();
            case "drop-database":
                client.dropDatabase(arguments[0], true, false, true);
                return "";
            case "get-token":
                return client.getDelegationToken(arguments[0], arguments[1]);
            case "renew-token":
                return client.renewDelegationToken(arguments[0]);
            case "cancel-token":
                client.cancelDelegationToken(arguments[0]);
                return "";
            case "open-transaction":
                return client.openTxn(arguments[0]);
            case "lock-user":
                return lockUser(client, arguments[0], arguments[1]);
            case "echo":
                return echo(client, arguments[0], arguments[1], Integer.parseInt(arguments[2]));
            default:
                throw new IllegalArgumentException(action);
        }
    }

    /** Makes a table and appends to it. Returns the rows that the catalog then reports. */
    static String commit(HiveConf conf, TableIdentifier name) throws Exception {
        HiveCatalog catalog = new HiveCatalog();
        catalog.setConf(conf);
        // Otherwise it would use the connection of an earlier line.
        catalog.initialize("secured", Map.of("client-pool-cache-keys", "ugi"));
        Schema schema = new Schema(Types.NestedField.optional(1, "id", Types.LongType.get()));
        org.apache.iceberg.Table table = catalog.createTable(name, schema);
        DataFile file = DataFiles.builder(table.spec())
                .withPath(table.location() + "/data/only.parquet")
                .withFileSizeInBytes(100).withRecordCount(3).build();
        // Iceberg's own threads would act as the user of the line that started them.
        ExecutorService own = Executors.newSingleThreadExecutor();
        try {
            table.newAppend().scanManifestsWith(own).writeManifestsWith(own, 1)
                    .appendFile(file).commit();
        } finally {
            own.shutdown();
        }
        return catalog.loadTable(name).currentSnapshot().summary().get("total-records");
    }

    /** Takes a lock under a false name. Returns the name that is shown for it. */
    static String lockUser(HiveMetaStoreClient client, String db, String table) throws Exception {
        LockComponent component = new LockComponent(LockType.EXCLUSIVE, LockLevel.TABLE, db);
        component.setTablename(table);
        component.setOperationType(DataOperationType.NO_TXN);
        long id = client.lock(new LockRequest(List.of(component), "claimed", "host")).getLockid();
        ShowLocksRequest request = new ShowLocksRequest();
        request.setDbname(db);
        String user = client.showLocks(request).getLocks().get(0).getUser();
        client.unlock(id);
        return user;
    }

    /** Stores a parameter of that size. Returns whether it comes back the same. */
    static boolean echo(HiveMetaStoreClient client, String db, String name, int size)
            throws Exception {
        byte[] noise = new byte[size / 2];
        new Random(size).nextBytes(noise);
        String text = HexFormat.of().formatHex(noise);
        Table table = client.getTable(db, name);
        table.putToParameters("large", text);
        client.alter_table(db, name, table);
        return text.equals(client.getTable(db, name).getParameters().get("large"));
    }
}
