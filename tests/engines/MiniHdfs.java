import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.MiniDFSNNTopology;

/**
 * HDFS on loopback, in the working folder: two name nodes in HA, and one data node.
 *
 * <p>The arguments are the name service, then the RPC and HTTP ports of each name node. Whenever a
 * file "activate-0" or "activate-1" appears, that name node takes over and the file is deleted.
 */
public class MiniHdfs {
  public static void main(String[] arguments) throws Exception {
    String service = arguments[0];
    Configuration settings = new HdfsConfiguration();
    settings.set("fs.trash.interval", "60");
    settings.set("dfs.client.failover.proxy.provider." + service,
        "org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider");
    settings.set("dfs.client.failover.sleep.base.millis", "10");
    settings.set("dfs.heartbeat.interval", "1");
    settings.set("dfs.namenode.safemode.extension", "0");
    // So that a small folder needs several pages.
    settings.set("dfs.ls.limit", "10");

    MiniDFSNNTopology.NSConf nameNodes = new MiniDFSNNTopology.NSConf(service);
    for (int i = 0; i < 2; i++) {
      nameNodes.addNN(new MiniDFSNNTopology.NNConf("nn" + i)
          .setIpcPort(Integer.parseInt(arguments[1 + 2 * i]))
          .setHttpPort(Integer.parseInt(arguments[2 + 2 * i])));
    }
    MiniDFSCluster cluster = new MiniDFSCluster.Builder(settings, new File("data").getAbsoluteFile())
        .nnTopology(new MiniDFSNNTopology().addNameservice(nameNodes))
        .numDataNodes(1)
        .build();

    while (true) {
      for (int i = 0; i < 2; i++) {
        Path request = Path.of("activate-" + i);
        if (Files.exists(request)) {
          cluster.transitionToStandby(1 - i);
          cluster.transitionToActive(i);
          Files.delete(request);
        }
      }
      Thread.sleep(20);
    }
  }
}
