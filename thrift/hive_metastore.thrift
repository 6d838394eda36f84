// The part of the Hive Metastore protocol that icelatch serves.
//
// Names, field ids and types are those that Hive's clients put on the wire. Fields that icelatch
// has no use for are left out, and are skipped when they arrive. Three rules suit the c_glib
// generator: a type is declared before its first use; every field that Java may leave null is
// `optional`; and a union is declared as a struct. The service is also the table of methods:
// build-aux/method_table.py binds each method to the C function `api_NAME`.

namespace c_glib Hms
namespace py metastore

enum ServiceStatus {
  DEAD = 0,
  STARTING = 1,
  ALIVE = 2,
  STOPPING = 3,
  STOPPED = 4,
  WARNING = 5,
}

enum PrincipalType {
  USER = 1,
  ROLE = 2,
  GROUP = 3,
}

enum DatabaseType {
  NATIVE = 1,
  REMOTE = 2,
}

enum SerdeType {
  HIVE = 1,
  SCHEMA_REGISTRY = 2,
}

enum LockState {
  ACQUIRED = 1,
  WAITING = 2,
  ABORT = 3,
  NOT_ACQUIRED = 4,
}

enum LockType {
  SHARED_READ = 1,
  SHARED_WRITE = 2,
  EXCLUSIVE = 3,
  EXCL_WRITE = 4,
}

enum LockLevel {
  DB = 1,
  TABLE = 2,
  PARTITION = 3,
}

enum DataOperationType {
  SELECT = 1,
  INSERT = 2,
  UPDATE = 3,
  DELETE = 4,
  UNSET = 5,
  NO_TXN = 6,
}

enum FunctionType {
  JAVA = 1,
}

enum ResourceType {
  JAR = 1,
  FILE = 2,
  ARCHIVE = 3,
}

exception MetaException {
  1: optional string message
}

exception ConfigValSecurityException {
  1: optional string message
}

exception AlreadyExistsException {
  1: optional string message
}

exception InvalidObjectException {
  1: optional string message
}

exception NoSuchObjectException {
  1: optional string message
}

exception InvalidOperationException {
  1: optional string message
}

exception UnknownDBException {
  1: optional string message
}

exception UnknownTableException {
  1: optional string message
}

exception NoSuchTxnException {
  1: optional string message
}

exception TxnAbortedException {
  1: optional string message
}

exception NoSuchLockException {
  1: optional string message
}

exception TxnOpenException {
  1: optional string message
}

struct PrivilegeGrantInfo {
  1: optional string privilege
  2: i32 createTime
  3: optional string grantor
  4: optional PrincipalType grantorType
  5: bool grantOption
}

struct PrincipalPrivilegeSet {
  1: optional map<string, list<PrivilegeGrantInfo>> userPrivileges
  2: optional map<string, list<PrivilegeGrantInfo>> groupPrivileges
  3: optional map<string, list<PrivilegeGrantInfo>> rolePrivileges
}

struct Database {
  1: optional string name
  2: optional string description
  3: optional string locationUri
  4: optional map<string, string> parameters
  5: optional PrincipalPrivilegeSet privileges
  6: optional string ownerName
  7: optional PrincipalType ownerType
  8: optional string catalogName
  9: optional i32 createTime
  10: optional string managedLocationUri
  11: optional DatabaseType type
  12: optional string connector_name
  13: optional string remote_dbname
}

struct CreateDatabaseRequest {
  1: required string databaseName
  2: optional string description
  3: optional string locationUri
  4: optional map<string, string> parameters
  5: optional PrincipalPrivilegeSet privileges
  6: optional string ownerName
  7: optional PrincipalType ownerType
  8: optional string catalogName
  9: optional i32 createTime
  10: optional string managedLocationUri
  11: optional DatabaseType type
  12: optional string dataConnectorName
  13: optional string remote_dbname
}

struct GetDatabaseRequest {
  1: optional string name
  2: optional string catalogName
}

struct AlterDatabaseRequest {
  1: required string oldDbName
  2: required Database newDb
}

struct DropDatabaseRequest {
  1: required string name
  2: optional string catalogName
  3: required bool ignoreUnknownDb
  4: required bool deleteData
  5: required bool cascade
  6: optional bool softDelete
  7: optional i64 txnId = 0
  8: optional bool deleteManagedDir = true
}

struct FieldSchema {
  1: optional string name
  2: optional string type
  3: optional string comment
}

struct SerDeInfo {
  1: optional string name
  2: optional string serializationLib
  3: optional map<string, string> parameters
  4: optional string description
  5: optional string serializerClass
  6: optional string deserializerClass
  7: optional SerdeType serdeType
}

struct Order {
  1: optional string col
  2: i32 order
}

struct SkewedInfo {
  1: optional list<string> skewedColNames
  2: optional list<list<string>> skewedColValues
  3: optional map<list<string>, string> skewedColValueLocationMaps
}

struct StorageDescriptor {
  1: optional list<FieldSchema> cols
  2: optional string location
  3: optional string inputFormat
  4: optional string outputFormat
  5: bool compressed
  6: i32 numBuckets
  7: optional SerDeInfo serdeInfo
  8: optional list<string> bucketCols
  9: optional list<Order> sortCols
  10: optional map<string, string> parameters
  11: optional SkewedInfo skewedInfo
  12: optional bool storedAsSubDirectories
}

struct CreationMetadata {
  1: required string catName
  2: required string dbName
  3: required string tblName
  4: required set<string> tablesUsed
  5: optional string validTxnList
  6: optional i64 materializationTime
}

struct Table {
  1: optional string tableName
  2: optional string dbName
  3: optional string owner
  4: i32 createTime
  5: i32 lastAccessTime
  6: i32 retention
  7: optional StorageDescriptor sd
  8: optional list<FieldSchema> partitionKeys
  9: optional map<string, string> parameters
  10: optional string viewOriginalText
  11: optional string viewExpandedText
  12: optional string tableType
  13: optional PrincipalPrivilegeSet privileges
  15: optional bool rewriteEnabled
  16: optional CreationMetadata creationMetadata
  17: optional string catName
  18: optional PrincipalType ownerType
  19: optional i64 writeId = -1
  25: optional i64 id
}

struct EnvironmentContext {
  1: optional map<string, string> properties
}

struct SQLPrimaryKey {
  1: optional string table_db
  2: optional string table_name
  3: optional string column_name
  4: i32 key_seq
  5: optional string pk_name
  6: bool enable_cstr
  7: bool validate_cstr
  8: bool rely_cstr
  9: optional string catName
}

struct SQLForeignKey {
  1: optional string pktable_db
  2: optional string pktable_name
  3: optional string pkcolumn_name
  4: optional string fktable_db
  5: optional string fktable_name
  6: optional string fkcolumn_name
  7: i32 key_seq
  8: i32 update_rule
  9: i32 delete_rule
  10: optional string fk_name
  11: optional string pk_name
  12: bool enable_cstr
  13: bool validate_cstr
  14: bool rely_cstr
  15: optional string catName
}

struct SQLUniqueConstraint {
  1: optional string catName
  2: optional string table_db
  3: optional string table_name
  4: optional string column_name
  5: i32 key_seq
  6: optional string uk_name
  7: bool enable_cstr
  8: bool validate_cstr
  9: bool rely_cstr
}

struct SQLNotNullConstraint {
  1: optional string catName
  2: optional string table_db
  3: optional string table_name
  4: optional string column_name
  5: optional string nn_name
  6: bool enable_cstr
  7: bool validate_cstr
  8: bool rely_cstr
}

struct SQLDefaultConstraint {
  1: optional string catName
  2: optional string table_db
  3: optional string table_name
  4: optional string column_name
  5: optional string default_value
  6: optional string dc_name
  7: bool enable_cstr
  8: bool validate_cstr
  9: bool rely_cstr
}

struct SQLCheckConstraint {
  1: optional string catName
  2: optional string table_db
  3: optional string table_name
  4: optional string column_name
  5: optional string check_expression
  6: optional string dc_name
  7: bool enable_cstr
  8: bool validate_cstr
  9: bool rely_cstr
}

struct CreateTableRequest {
  1: required Table table
  2: optional EnvironmentContext envContext
  3: optional list<SQLPrimaryKey> primaryKeys
  4: optional list<SQLForeignKey> foreignKeys
  5: optional list<SQLUniqueConstraint> uniqueConstraints
  6: optional list<SQLNotNullConstraint> notNullConstraints
  7: optional list<SQLDefaultConstraint> defaultConstraints
  8: optional list<SQLCheckConstraint> checkConstraints
}

struct AlterTableResponse {
}

struct AlterTableRequest {
  1: optional string catName
  2: required string dbName
  3: required string tableName
  4: required Table table
  5: optional EnvironmentContext environmentContext
  6: optional i64 writeId = -1
  7: optional string validWriteIdList
  10: optional string expectedParameterKey
  11: optional string expectedParameterValue
}

struct DropTableRequest {
  1: optional string catalogName
  2: required string dbName
  3: required string tableName
  4: optional bool deleteData
  5: optional EnvironmentContext envContext
  6: optional bool dropPartitions
}

struct GetTableResult {
  1: required Table table
  2: optional bool isStatsCompliant
}

struct GetTableRequest {
  1: required string dbName
  2: required string tblName
  4: optional string catName
  6: optional string validWriteIdList
  7: optional bool getColumnStats
  10: optional string engine
  11: optional i64 id = -1
}

struct GetTablesResult {
  1: required list<Table> tables
}

struct GetTablesRequest {
  1: required string dbName
  2: optional list<string> tblNames
  4: optional string catName
  8: optional string tablesPattern
}

struct TableMeta {
  1: required string dbName
  2: required string tableName
  3: required string tableType
  4: optional string comments
  5: optional string catName
  6: optional string ownerName
  7: optional PrincipalType ownerType
}

struct GetFieldsResponse {
  1: required list<FieldSchema> fields
}

struct GetFieldsRequest {
  1: optional string catName
  2: required string dbName
  3: required string tblName
  4: optional EnvironmentContext envContext
  5: optional string validWriteIdList
  6: optional i64 id = -1
}

struct GetSchemaResponse {
  1: required list<FieldSchema> fields
}

struct GetSchemaRequest {
  1: optional string catName
  2: required string dbName
  3: required string tblName
  4: optional EnvironmentContext envContext
  5: optional string validWriteIdList
  6: optional i64 id = -1
}

struct LockResponse {
  1: required i64 lockid
  2: required LockState state
  3: optional string errorMessage
}

struct LockComponent {
  1: required LockType type
  2: required LockLevel level
  3: required string dbname
  4: optional string tablename
  5: optional string partitionname
  6: optional DataOperationType operationType
  7: optional bool isTransactional
  8: optional bool isDynamicPartitionWrite
}

struct LockRequest {
  1: required list<LockComponent> component
  2: optional i64 txnid
  3: required string user
  4: required string hostname
  5: optional string agentInfo
  6: optional bool zeroWaitReadEnabled
  7: optional bool exclusiveCTAS
  8: optional bool locklessReadsEnabled
}

struct CheckLockRequest {
  1: required i64 lockid
  2: optional i64 txnid
  3: optional i64 elapsed_ms
}

struct UnlockRequest {
  1: required i64 lockid
}

struct HeartbeatRequest {
  1: optional i64 lockid
  2: optional i64 txnid
}

struct ShowLocksResponseElement {
  1: required i64 lockid
  2: required string dbname
  3: optional string tablename
  4: optional string partname
  5: required LockState state
  6: required LockType type
  7: optional i64 txnid
  8: required i64 lastheartbeat
  9: optional i64 acquiredat
  10: required string user
  11: required string hostname
  12: optional i32 heartbeatCount = 0
  13: optional string agentInfo
  14: optional i64 blockedByExtId
  15: optional i64 blockedByIntId
  16: optional i64 lockIdInternal
}

struct ShowLocksResponse {
  1: optional list<ShowLocksResponseElement> locks
}

struct ShowLocksRequest {
  1: optional string dbname
  2: optional string tablename
  3: optional string partname
  4: optional bool isExtended
  5: optional i64 txnid
}

struct ResourceUri {
  1: optional ResourceType resourceType
  2: optional string uri
}

struct Function {
  1: optional string functionName
  2: optional string dbName
  3: optional string className
  4: optional string ownerName
  5: optional PrincipalType ownerType
  6: i32 createTime
  7: optional FunctionType functionType
  8: optional list<ResourceUri> resourceUris
  9: optional string catName
}

struct GetAllFunctionsResponse {
  1: optional list<Function> functions
}

service Metastore {
  // Connecting
  list<string> set_ugi(1: string user_name, 2: list<string> group_names)
    throws (1: MetaException meta)
  string getMetaConf(1: string key)
    throws (1: MetaException meta)
  void setMetaConf(1: string key, 2: string value)
    throws (1: MetaException meta)
  string get_config_value(1: string name, 2: string default_value)
    throws (1: ConfigValSecurityException config_val_security)
  void flushCache()
  string getName()
  string getVersion()
  ServiceStatus getStatus()
  string getStatusDetails()
  i64 aliveSince()

  // Databases
  void create_database(1: required Database database)
    throws (1: AlreadyExistsException already_exists, 2: InvalidObjectException invalid_object,
      3: MetaException meta)
  void create_database_req(1: required CreateDatabaseRequest request)
    throws (1: AlreadyExistsException already_exists, 2: InvalidObjectException invalid_object,
      3: MetaException meta)
  Database get_database(1: string name)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  Database get_database_req(1: required GetDatabaseRequest request)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  list<string> get_databases(1: string pattern)
    throws (1: MetaException meta)
  list<string> get_all_databases()
    throws (1: MetaException meta)
  void alter_database(1: string db_name, 2: required Database database)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)
  void alter_database_req(1: required AlterDatabaseRequest request)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)
  void drop_database(1: string name, 2: bool delete_data, 3: bool cascade)
    throws (1: NoSuchObjectException no_such_object,
      2: InvalidOperationException invalid_operation, 3: MetaException meta)
  void drop_database_req(1: required DropDatabaseRequest request)
    throws (1: NoSuchObjectException no_such_object,
      2: InvalidOperationException invalid_operation, 3: MetaException meta)

  // Changing tables
  void create_table(1: required Table table)
    throws (1: AlreadyExistsException already_exists, 2: InvalidObjectException invalid_object,
      3: MetaException meta, 4: NoSuchObjectException no_such_object)
  void create_table_with_environment_context(1: required Table table,
      2: EnvironmentContext context)
    throws (1: AlreadyExistsException already_exists, 2: InvalidObjectException invalid_object,
      3: MetaException meta, 4: NoSuchObjectException no_such_object)
  void create_table_req(1: required CreateTableRequest request)
    throws (1: AlreadyExistsException already_exists, 2: InvalidObjectException invalid_object,
      3: MetaException meta, 4: NoSuchObjectException no_such_object)
  Table translate_table_dryrun(1: required CreateTableRequest request)
    throws (1: AlreadyExistsException already_exists, 2: InvalidObjectException invalid_object,
      3: MetaException meta, 4: NoSuchObjectException no_such_object)
  void alter_table(1: string db_name, 2: string table_name, 3: required Table table)
    throws (1: InvalidOperationException invalid_operation, 2: MetaException meta)
  void alter_table_with_cascade(1: string db_name, 2: string table_name, 3: required Table table,
      4: bool cascade)
    throws (1: InvalidOperationException invalid_operation, 2: MetaException meta)
  void alter_table_with_environment_context(1: string db_name, 2: string table_name,
      3: required Table table, 4: EnvironmentContext context)
    throws (1: InvalidOperationException invalid_operation, 2: MetaException meta)
  AlterTableResponse alter_table_req(1: required AlterTableRequest request)
    throws (1: InvalidOperationException invalid_operation, 2: MetaException meta)
  void drop_table(1: string db_name, 2: string name, 3: bool delete_data)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  void drop_table_with_environment_context(1: string db_name, 2: string name, 3: bool delete_data,
      4: EnvironmentContext context)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  void drop_table_req(1: required DropTableRequest request)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)

  // Reading tables
  Table get_table(1: string db_name, 2: string table_name)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)
  GetTableResult get_table_req(1: required GetTableRequest request)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)
  list<Table> get_table_objects_by_name(1: string db_name, 2: list<string> table_names)
  GetTablesResult get_table_objects_by_name_req(1: required GetTablesRequest request)
    throws (1: MetaException meta, 2: InvalidOperationException invalid_operation,
      3: UnknownDBException unknown_db)
  list<string> get_tables(1: string db_name, 2: string pattern)
    throws (1: MetaException meta)
  list<string> get_all_tables(1: string db_name)
    throws (1: MetaException meta)
  list<string> get_tables_by_type(1: string db_name, 2: string pattern, 3: string table_type)
    throws (1: MetaException meta)
  list<TableMeta> get_table_meta(1: string db_patterns, 2: string table_patterns,
      3: list<string> table_types)
    throws (1: MetaException meta)
  list<string> get_table_names_by_filter(1: string db_name, 2: string filter,
      3: i16 max_tables = -1)
    throws (1: MetaException meta, 2: InvalidOperationException invalid_operation,
      3: UnknownDBException unknown_db)
  list<FieldSchema> get_fields(1: string db_name, 2: string table_name)
    throws (1: MetaException meta, 2: UnknownTableException unknown_table,
      3: UnknownDBException unknown_db)
  list<FieldSchema> get_fields_with_environment_context(1: string db_name, 2: string table_name,
      3: EnvironmentContext context)
    throws (1: MetaException meta, 2: UnknownTableException unknown_table,
      3: UnknownDBException unknown_db)
  GetFieldsResponse get_fields_req(1: required GetFieldsRequest request)
    throws (1: MetaException meta, 2: UnknownTableException unknown_table,
      3: UnknownDBException unknown_db)
  list<FieldSchema> get_schema(1: string db_name, 2: string table_name)
    throws (1: MetaException meta, 2: UnknownTableException unknown_table,
      3: UnknownDBException unknown_db)
  list<FieldSchema> get_schema_with_environment_context(1: string db_name, 2: string table_name,
      3: EnvironmentContext context)
    throws (1: MetaException meta, 2: UnknownTableException unknown_table,
      3: UnknownDBException unknown_db)
  GetSchemaResponse get_schema_req(1: required GetSchemaRequest request)
    throws (1: MetaException meta, 2: UnknownTableException unknown_table,
      3: UnknownDBException unknown_db)

  // Locks
  LockResponse lock(1: required LockRequest request)
    throws (1: NoSuchTxnException no_such_txn, 2: TxnAbortedException txn_aborted)
  LockResponse check_lock(1: required CheckLockRequest request)
    throws (1: NoSuchTxnException no_such_txn, 2: TxnAbortedException txn_aborted,
      3: NoSuchLockException no_such_lock)
  void unlock(1: required UnlockRequest request)
    throws (1: NoSuchLockException no_such_lock, 2: TxnOpenException txn_open)
  void heartbeat(1: required HeartbeatRequest request)
    throws (1: NoSuchLockException no_such_lock, 2: NoSuchTxnException no_such_txn,
      3: TxnAbortedException txn_aborted)
  ShowLocksResponse show_locks(1: required ShowLocksRequest request)

  // Functions
  GetAllFunctionsResponse get_all_functions()
    throws (1: MetaException meta)
}
