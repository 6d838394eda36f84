package org.apache.hadoop.hive.metastore.client;

import java.util.Collections;
import java.util.List;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.hadoop.hive.metastore.minihms.ClusterMetaStoreForTests;

/**
 * Goes ahead of Hive's class of this name, which would also start two metastores inside the JVM.
 * The only server here is the one in the class path's hive-site.xml.
 */
public final class MetaStoreFactoryForTests {
  public static List<Object[]> getMetaStores() {
    Object server = new ClusterMetaStoreForTests(MetastoreConf.newMetastoreConf());
    // Some tests expect a socket only under this name.
    return Collections.singletonList(new Object[] {"Remote", server});
  }
}
