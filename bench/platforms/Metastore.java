import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.IHMSHandler;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.TUGIBasedProcessor;
import org.apache.hadoop.hive.metastore.client.builder.DatabaseBuilder;
import org.apache.hadoop.hive.metastore.client.builder.TableBuilder;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.hadoop.hive.metastore.security.TUGIContainingTransport;
import org.apache.hadoop.hive.metastore.txn.TxnDbUtil;
import org.apache.thrift.TException;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/**
 * Serves Hive's metastore on a port of the loopback address, with Derby in the current folder. Hive
 * 3's own main class would listen on every address.
 */
final class Metastore {
  private Metastore() {}

  public static void main(String[] args) throws Exception {
    Configuration settings = MetastoreConf.newMetastoreConf();
    settings.set("metastore.warehouse.dir", Path.of("warehouse").toUri().toString());
    settings.set("datanucleus.schema.autoCreateAll", "true");
    settings.set("metastore.schema.verification", "false");
    // The defaults name classes of Hive's query engine.
    settings.set(
        "metastore.expression.proxy",
        "org.apache.hadoop.hive.metastore.DefaultPartitionExpressionProxy");
    settings.set(
        "metastore.task.threads.always",
        "org.apache.hadoop.hive.metastore.events.EventCleanerTask");
    TxnDbUtil.prepDb(settings);
    IHMSHandler handler =
        RetryingHMSHandler.getProxy(
            settings, new HiveMetaStore.HMSHandler("bench", settings, false), false);
    createPlainTable(handler);
    var address =
        new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(args[0]));
    var server =
        new TThreadPoolServer(
            new TThreadPoolServer.Args(new TServerSocket(address))
                .processor(new TUGIBasedProcessor<>(handler))
                .transportFactory(new TUGIContainingTransport.Factory()));
    System.out.println("listening on " + address);
    server.serve();
  }

  /** Real metastores also hold tables that are not Iceberg's. */
  private static void createPlainTable(IHMSHandler handler) throws TException {
    handler.create_database(new DatabaseBuilder().setName("shop").build(handler.getConf()));
    handler.create_table(
        new TableBuilder()
            .setDbName("shop")
            .setTableName("plain")
            .addCol("id", "bigint")
            .build(handler.getConf()));
  }
}
