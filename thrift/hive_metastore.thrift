// The part of the Hive Metastore protocol that icelatch serves.
//
// Names, field ids and types are those that Hive's clients put on the wire. Fields that icelatch
// has no use for are left out, and are skipped when they arrive. Three rules suit the c_glib
// generator: a type is declared before its first use; every field that Java may leave null is
// `optional`; and a union is declared as a struct. The service is also the table of methods:
// build-aux/method_table.py binds each method to the C function `api_NAME`, and each needs an
// entry in access.txt.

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

enum PartitionFilterMode {
  BY_NAMES = 0,
  BY_VALUES = 1,
  BY_EXPR = 2,
}

enum FunctionType {
  JAVA = 1,
}

enum ResourceType {
  JAR = 1,
  FILE = 2,
  ARCHIVE = 3,
}

enum GrantRevokeType {
  GRANT = 1,
  REVOKE = 2,
}

enum HiveObjectType {
  GLOBAL = 1,
  DATABASE = 2,
  TABLE = 3,
  PARTITION = 4,
  COLUMN = 5,
  DATACONNECTOR = 6,
}

enum TxnType {
  DEFAULT = 0,
  REPL_CREATED = 1,
  READ_ONLY = 2,
  COMPACTION = 3,
  MATER_VIEW_REBUILD = 4,
  SOFT_DELETE = 5,
  REBALANCE_COMPACTION = 6,
}

enum TxnState {
  COMMITTED = 1,
  ABORTED = 2,
  OPEN = 3,
}

enum CompactionType {
  MINOR = 1,
  MAJOR = 2,
  REBALANCE = 3,
  ABORT_TXN_CLEANUP = 4,
}

enum WMResourcePlanStatus {
  ACTIVE = 1,
  ENABLED = 2,
  DISABLED = 3,
}

enum PartitionEventType {
  LOAD_DONE = 1,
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

exception InvalidInputException {
  1: optional string message
}

exception UnknownPartitionException {
  1: optional string message
}

exception InvalidPartitionException {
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

struct ColumnStatisticsDesc {
  1: required bool isTblLevel
  2: required string dbName
  3: required string tableName
  4: optional string partName
  5: optional i64 lastAnalyzed
  6: optional string catName
}

struct BooleanColumnStatsData {
  1: required i64 numTrues
  2: required i64 numFalses
  3: required i64 numNulls
  4: optional binary bitVectors
}

struct LongColumnStatsData {
  1: optional i64 lowValue
  2: optional i64 highValue
  3: required i64 numNulls
  4: required i64 numDVs
  5: optional binary bitVectors
  6: optional binary histogram
}

struct DoubleColumnStatsData {
  1: optional double lowValue
  2: optional double highValue
  3: required i64 numNulls
  4: required i64 numDVs
  5: optional binary bitVectors
  6: optional binary histogram
}

struct StringColumnStatsData {
  1: required i64 maxColLen
  2: required double avgColLen
  3: required i64 numNulls
  4: required i64 numDVs
  5: optional binary bitVectors
}

struct BinaryColumnStatsData {
  1: required i64 maxColLen
  2: required double avgColLen
  3: required i64 numNulls
  4: optional binary bitVectors
}

struct Decimal {
  1: required binary unscaled
  3: required i16 scale
}

struct DecimalColumnStatsData {
  1: optional Decimal lowValue
  2: optional Decimal highValue
  3: required i64 numNulls
  4: required i64 numDVs
  5: optional binary bitVectors
  6: optional binary histogram
}

struct Date {
  1: required i64 daysSinceEpoch
}

struct DateColumnStatsData {
  1: optional Date lowValue
  2: optional Date highValue
  3: required i64 numNulls
  4: required i64 numDVs
  5: optional binary bitVectors
  6: optional binary histogram
}

struct Timestamp {
  1: required i64 secondsSinceEpoch
}

struct TimestampColumnStatsData {
  1: optional Timestamp lowValue
  2: optional Timestamp highValue
  3: required i64 numNulls
  4: required i64 numDVs
  5: optional binary bitVectors
  6: optional binary histogram
}

struct ColumnStatisticsData {
  1: optional BooleanColumnStatsData booleanStats
  2: optional LongColumnStatsData longStats
  3: optional DoubleColumnStatsData doubleStats
  4: optional StringColumnStatsData stringStats
  5: optional BinaryColumnStatsData binaryStats
  6: optional DecimalColumnStatsData decimalStats
  7: optional DateColumnStatsData dateStats
  8: optional TimestampColumnStatsData timestampStats
}

struct ColumnStatisticsObj {
  1: required string colName
  2: required string colType
  3: required ColumnStatisticsData statsData
}

struct ColumnStatistics {
  1: required ColumnStatisticsDesc statsDesc
  2: required list<ColumnStatisticsObj> statsObj
  3: optional bool isStatsCompliant
  4: optional string engine
}

// A Table without its own creation metadata, since a type cannot hold itself.
struct PlainTable {
  1: optional string tableName
  2: optional string dbName
  3: optional string owner
  4: i32 createTime
  5: i32 lastAccessTime
  6: i32 retention
  7: optional StorageDescriptor sd
  8: optional list<FieldSchema> partitionKeys
  9: optional map<string, string> parameters
  12: optional string tableType
  17: optional string catName
  25: optional i64 id
}

struct SourceTable {
  1: required PlainTable table
  2: required i64 insertedCount
  3: required i64 updatedCount
  4: required i64 deletedCount
}

struct CreationMetadata {
  1: required string catName
  2: required string dbName
  3: required string tblName
  4: required set<string> tablesUsed
  5: optional string validTxnList
  6: optional i64 materializationTime
  7: optional list<SourceTable> sourceTables
}

// Hive 4's client puts its wishes for a new table here.
struct ObjectDictionary {
  1: required map<string, list<string>> values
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
  21: optional ColumnStatistics colStats
  25: optional i64 id
  27: optional ObjectDictionary dictionary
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

struct GetProjectionsSpec {
  1: optional list<string> fieldList
  2: optional string includeParamKeyPattern
  3: optional string excludeParamKeyPattern
}

struct GetTablesRequest {
  1: required string dbName
  2: optional list<string> tblNames
  4: optional string catName
  7: optional GetProjectionsSpec projectionSpec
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

struct Partition {
  1: optional list<string> values
  2: optional string dbName
  3: optional string tableName
  4: i32 createTime
  5: i32 lastAccessTime
  6: optional StorageDescriptor sd
  7: optional map<string, string> parameters
  8: optional PrincipalPrivilegeSet privileges
  9: optional string catName
  10: optional i64 writeId = -1
  12: optional ColumnStatistics colStats
}

struct PartitionWithoutSD {
  1: optional list<string> values
  2: i32 createTime
  3: i32 lastAccessTime
  4: optional string relativePath
  5: optional map<string, string> parameters
  6: optional PrincipalPrivilegeSet privileges
}

struct PartitionSpecWithSharedSD {
  1: optional list<PartitionWithoutSD> partitions
  2: optional StorageDescriptor sd
}

struct PartitionListComposingSpec {
  1: optional list<Partition> partitions
}

struct PartitionSpec {
  1: optional string dbName
  2: optional string tableName
  3: optional string rootPath
  4: optional PartitionSpecWithSharedSD sharedSDPartitionSpec
  5: optional PartitionListComposingSpec partitionList
  6: optional string catName
  7: optional i64 writeId = -1
  8: optional bool isStatsCompliant
}

struct AddPartitionsResult {
  1: optional list<Partition> partitions
  2: optional bool isStatsCompliant
  3: optional list<FieldSchema> partitionColSchema
}

struct AddPartitionsRequest {
  1: required string dbName
  2: required string tblName
  3: required list<Partition> parts
  4: required bool ifNotExists
  5: optional bool needResult = true
  6: optional string catName
  7: optional string validWriteIdList
  8: optional bool skipColumnSchemaForPartition
  9: optional list<FieldSchema> partitionColSchema
  10: optional EnvironmentContext environmentContext
}

struct AppendPartitionsRequest {
  1: optional string catalogName
  2: required string dbName
  3: required string tableName
  4: optional string name
  5: optional list<string> partVals
  6: optional EnvironmentContext environmentContext
}

struct AlterPartitionsResponse {
}

struct AlterPartitionsRequest {
  1: optional string catName
  2: required string dbName
  3: required string tableName
  4: required list<Partition> partitions
  5: optional EnvironmentContext environmentContext
  6: optional i64 writeId = -1
  7: optional string validWriteIdList
  8: optional bool skipColumnSchemaForPartition
  9: optional list<FieldSchema> partitionColSchema
}

struct RenamePartitionResponse {
}

struct RenamePartitionRequest {
  1: optional string catName
  2: required string dbName
  3: required string tableName
  4: required list<string> partVals
  5: required Partition newPart
  6: optional string validWriteIdList
  7: optional i64 txnId
  8: optional bool clonePart
}

struct DropPartitionRequest {
  1: optional string catName
  2: required string dbName
  3: required string tblName
  4: optional string partName
  5: optional list<string> partVals
  6: optional bool deleteData
  7: optional EnvironmentContext environmentContext
}

struct DropPartitionsResult {
  1: optional list<Partition> partitions
}

struct DropPartitionsExpr {
  1: required binary expr
  2: optional i32 partArchiveLevel
}

struct RequestPartsSpec {
  1: optional list<string> names
  2: optional list<DropPartitionsExpr> exprs
}

struct DropPartitionsRequest {
  1: required string dbName
  2: required string tblName
  3: required RequestPartsSpec parts
  4: optional bool deleteData
  5: optional bool ifExists = true
  6: optional bool ignoreProtection
  7: optional EnvironmentContext environmentContext
  8: optional bool needResult = true
  9: optional string catName
  10: optional bool skipColumnSchemaForPartition
}

struct TruncateTableResponse {
}

struct TruncateTableRequest {
  1: required string dbName
  2: required string tableName
  3: optional list<string> partNames
  4: optional i64 writeId = -1
  5: optional string validWriteIdList
  6: optional EnvironmentContext environmentContext
}

struct GetPartitionResponse {
  1: required Partition partition
}

struct GetPartitionRequest {
  1: optional string catName
  2: required string dbName
  3: required string tblName
  4: required list<string> partVals
  5: optional string validWriteIdList
  6: optional i64 id = -1
}

struct PartitionsResponse {
  1: required list<Partition> partitions
}

struct PartitionsRequest {
  1: optional string catName
  2: required string dbName
  3: required string tblName
  4: optional i16 maxParts = -1
  5: optional string validWriteIdList
  6: optional i64 id = -1
  7: optional bool skipColumnSchemaForPartition
  8: optional string includeParamKeyPattern
  9: optional string excludeParamKeyPattern
}

struct GetPartitionsPsWithAuthResponse {
  1: required list<Partition> partitions
}

struct GetPartitionsPsWithAuthRequest {
  1: optional string catName
  2: required string dbName
  3: required string tblName
  4: optional list<string> partVals
  5: optional i16 maxParts = -1
  6: optional string userName
  7: optional list<string> groupNames
  8: optional string validWriteIdList
  9: optional i64 id = -1
  10: optional bool skipColumnSchemaForPartition
  11: optional string includeParamKeyPattern
  12: optional string excludeParamKeyPattern
  13: optional list<string> partNames
}

struct GetPartitionsByNamesResult {
  1: required list<Partition> partitions
}

struct GetPartitionsByNamesRequest {
  1: required string db_name
  2: required string tbl_name
  3: optional list<string> names
  4: optional bool get_col_stats
  7: optional string engine
  8: optional string validWriteIdList
  9: optional bool getFileMetadata
  10: optional i64 id = -1
  11: optional bool skipColumnSchemaForPartition
  12: optional string includeParamKeyPattern
  13: optional string excludeParamKeyPattern
}

struct GetPartitionsByFilterRequest {
  1: optional string catName
  2: optional string dbName
  3: optional string tblName
  4: optional string filter
  5: optional i16 maxParts = -1
  6: optional bool skipColumnSchemaForPartition
  7: optional string includeParamKeyPattern
  8: optional string excludeParamKeyPattern
}

struct GetPartitionsResponse {
  1: optional list<PartitionSpec> partitionSpec
}

struct GetPartitionsFilterSpec {
  7: optional PartitionFilterMode filterMode
  8: optional list<string> filters
}

struct GetPartitionsRequest {
  1: optional string catName
  2: optional string dbName
  3: optional string tblName
  4: optional bool withAuth
  5: optional string user
  6: optional list<string> groupNames
  7: optional GetProjectionsSpec projectionSpec
  8: optional GetPartitionsFilterSpec filterSpec
  11: optional string validWriteIdList
}

struct GetPartitionNamesPsResponse {
  1: required list<string> names
}

struct GetPartitionNamesPsRequest {
  1: optional string catName
  2: required string dbName
  3: required string tblName
  4: optional list<string> partValues
  5: optional i16 maxParts = -1
  6: optional string validWriteIdList
  7: optional i64 id = -1
}

struct PartitionValuesRow {
  1: required list<string> row
}

struct PartitionValuesResponse {
  1: required list<PartitionValuesRow> partitionValues
}

struct PartitionValuesRequest {
  1: required string dbName
  2: required string tblName
  3: required list<FieldSchema> partitionKeys
  4: optional bool applyDistinct = true
  5: optional string filter
  6: optional list<FieldSchema> partitionOrder
  7: optional bool ascending = true
  8: optional i64 maxParts = -1
  9: optional string catName
  10: optional string validWriteIdList
}

struct TableStatsResult {
  1: required list<ColumnStatisticsObj> tableStats
  2: optional bool isStatsCompliant
}

struct TableStatsRequest {
  1: required string dbName
  2: required string tblName
  3: required list<string> colNames
  4: optional string catName
  5: optional string validWriteIdList
  6: optional string engine
  7: optional i64 id = -1
}

struct PartitionsStatsResult {
  1: required map<string, list<ColumnStatisticsObj>> partStats
  2: optional bool isStatsCompliant
}

struct PartitionsStatsRequest {
  1: required string dbName
  2: required string tblName
  3: required list<string> colNames
  4: required list<string> partNames
  5: optional string catName
  6: optional string validWriteIdList
  7: optional string engine
}

struct AggrStats {
  1: required list<ColumnStatisticsObj> colStats
  2: required i64 partsFound
  3: optional bool isStatsCompliant
}

struct SetPartitionsStatsResponse {
  1: required bool result
}

struct SetPartitionsStatsRequest {
  1: required list<ColumnStatistics> colStats
  2: optional bool needMerge
  3: optional i64 writeId = -1
  4: optional string validWriteIdList
  5: optional string engine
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

struct GetFunctionsResponse {
  1: optional list<string> function_names
  2: optional list<Function> functions
}

struct GetFunctionsRequest {
  1: required string dbName
  2: optional string catalogName
  3: optional string pattern
  4: optional bool returnNames = true
}

struct GetAllFunctionsResponse {
  1: optional list<Function> functions
}

struct Catalog {
  1: optional string name
  2: optional string description
  3: optional string locationUri
  4: optional i32 createTime
  5: optional map<string, string> parameters
}

struct CreateCatalogRequest {
  1: optional Catalog catalog
}

struct AlterCatalogRequest {
  1: optional string name
  2: optional Catalog newCat
}

struct GetCatalogResponse {
  1: optional Catalog catalog
}

struct GetCatalogRequest {
  1: optional string name
}

struct GetCatalogsResponse {
  1: optional list<string> names
}

struct DropCatalogRequest {
  1: optional string name
  2: optional bool ifExists
}

struct AddPrimaryKeyRequest {
  1: required list<SQLPrimaryKey> primaryKeyCols
}

struct AddForeignKeyRequest {
  1: required list<SQLForeignKey> foreignKeyCols
}

struct AddUniqueConstraintRequest {
  1: required list<SQLUniqueConstraint> uniqueConstraintCols
}

struct AddNotNullConstraintRequest {
  1: required list<SQLNotNullConstraint> notNullConstraintCols
}

struct AddDefaultConstraintRequest {
  1: required list<SQLDefaultConstraint> defaultConstraintCols
}

struct AddCheckConstraintRequest {
  1: required list<SQLCheckConstraint> checkConstraintCols
}

struct DropConstraintRequest {
  1: required string dbname
  2: required string tablename
  3: required string constraintname
  4: optional string catName
}

struct PrimaryKeysResponse {
  1: required list<SQLPrimaryKey> primaryKeys
}

struct PrimaryKeysRequest {
  1: required string db_name
  2: required string tbl_name
  3: optional string catName
  4: optional string validWriteIdList
  5: optional i64 tableId = -1
}

struct ForeignKeysResponse {
  1: required list<SQLForeignKey> foreignKeys
}

struct ForeignKeysRequest {
  1: optional string parent_db_name
  2: optional string parent_tbl_name
  3: optional string foreign_db_name
  4: optional string foreign_tbl_name
  5: optional string catName
  6: optional string validWriteIdList
  7: optional i64 tableId = -1
}

struct UniqueConstraintsResponse {
  1: required list<SQLUniqueConstraint> uniqueConstraints
}

struct UniqueConstraintsRequest {
  1: required string catName
  2: required string db_name
  3: required string tbl_name
  4: optional string validWriteIdList
  5: optional i64 tableId = -1
}

struct NotNullConstraintsResponse {
  1: required list<SQLNotNullConstraint> notNullConstraints
}

struct NotNullConstraintsRequest {
  1: required string catName
  2: required string db_name
  3: required string tbl_name
  4: optional string validWriteIdList
  5: optional i64 tableId = -1
}

struct DefaultConstraintsResponse {
  1: required list<SQLDefaultConstraint> defaultConstraints
}

struct DefaultConstraintsRequest {
  1: required string catName
  2: required string db_name
  3: required string tbl_name
  4: optional string validWriteIdList
  5: optional i64 tableId = -1
}

struct CheckConstraintsResponse {
  1: required list<SQLCheckConstraint> checkConstraints
}

struct CheckConstraintsRequest {
  1: required string catName
  2: required string db_name
  3: required string tbl_name
  4: optional string validWriteIdList
  5: optional i64 tableId = -1
}

struct SQLAllTableConstraints {
  1: optional list<SQLPrimaryKey> primaryKeys
  2: optional list<SQLForeignKey> foreignKeys
  3: optional list<SQLUniqueConstraint> uniqueConstraints
  4: optional list<SQLNotNullConstraint> notNullConstraints
  5: optional list<SQLDefaultConstraint> defaultConstraints
  6: optional list<SQLCheckConstraint> checkConstraints
}

struct AllTableConstraintsResponse {
  1: required SQLAllTableConstraints allTableConstraints
}

struct AllTableConstraintsRequest {
  1: required string dbName
  2: required string tblName
  3: required string catName
  4: optional string validWriteIdList
  5: optional i64 tableId = -1
}

struct Role {
  1: optional string roleName
  2: i32 createTime
  3: optional string ownerName
}

struct GrantRevokeRoleResponse {
  1: optional bool success
}

struct GrantRevokeRoleRequest {
  1: optional GrantRevokeType requestType
  2: optional string roleName
  3: optional string principalName
  4: optional PrincipalType principalType
  5: optional string grantor
  6: optional PrincipalType grantorType
  7: optional bool grantOption
}

struct RolePrincipalGrant {
  1: optional string roleName
  2: optional string principalName
  3: optional PrincipalType principalType
  4: bool grantOption
  5: i32 grantTime
  6: optional string grantorName
  7: optional PrincipalType grantorPrincipalType
}

struct GetPrincipalsInRoleResponse {
  1: required list<RolePrincipalGrant> principalGrants
}

struct GetPrincipalsInRoleRequest {
  1: required string roleName
}

struct GetRoleGrantsForPrincipalResponse {
  1: required list<RolePrincipalGrant> principalGrants
}

struct GetRoleGrantsForPrincipalRequest {
  1: required string principal_name
  2: required PrincipalType principal_type
}

struct HiveObjectRef {
  1: optional HiveObjectType objectType
  2: optional string dbName
  3: optional string objectName
  4: optional list<string> partValues
  5: optional string columnName
  6: optional string catName
}

struct HiveObjectPrivilege {
  1: optional HiveObjectRef hiveObject
  2: optional string principalName
  3: optional PrincipalType principalType
  4: optional PrivilegeGrantInfo grantInfo
  5: optional string authorizer
}

struct PrivilegeBag {
  1: optional list<HiveObjectPrivilege> privileges
}

struct GrantRevokePrivilegeResponse {
  1: optional bool success
}

struct GrantRevokePrivilegeRequest {
  1: optional GrantRevokeType requestType
  2: optional PrivilegeBag privileges
  3: optional bool revokeGrantOption
}

struct CurrentNotificationEventId {
  1: required i64 eventId
}

struct NotificationEvent {
  1: required i64 eventId
  2: required i32 eventTime
  3: required string eventType
  4: optional string dbName
  5: optional string tableName
  6: required string message
  7: optional string messageFormat
  8: optional string catName
}

struct NotificationEventResponse {
  1: required list<NotificationEvent> events
}

struct NotificationEventRequest {
  1: required i64 lastEvent
  2: optional i32 maxEvents
  3: optional list<string> eventTypeSkipList
  4: optional string catName
  5: optional string dbName
  6: optional list<string> tableNames
  7: optional list<string> eventTypeList
}

struct NotificationEventsCountResponse {
  1: required i64 eventsCount
}

struct NotificationEventsCountRequest {
  1: required i64 fromEventId
  2: required string dbName
  3: optional string catName
  4: optional i64 toEventId
  5: optional i64 limit
  6: optional list<string> tableNames
}

struct FireEventResponse {
  1: optional list<i64> eventIds
}

struct InsertEventRequestData {
  1: optional bool replace
  2: required list<string> filesAdded
  3: optional list<string> filesAddedChecksum
  4: optional list<string> subDirectoryList
  5: optional list<string> partitionVal
}

struct FireEventRequestData {
  1: optional InsertEventRequestData insertData
  2: optional list<InsertEventRequestData> insertDatas
  3: optional bool refreshEvent
}

struct FireEventRequest {
  1: required bool successful
  2: required FireEventRequestData data
  3: optional string dbName
  4: optional string tableName
  5: optional list<string> partitionVals
  6: optional string catName
  7: optional map<string, string> tblParams
  8: optional list<list<string>> batchPartitionValsForRefresh
}

struct OpenTxnsResponse {
  1: required list<i64> txn_ids
}

struct OpenTxnRequest {
  1: required i32 num_txns
  2: required string user
  3: required string hostname
  4: optional string agentInfo
  5: optional string replPolicy
  7: optional TxnType txn_type
}

struct CommitTxnKeyValue {
  1: required i64 tableId
  2: required string key
  3: required string value
}

struct CommitTxnRequest {
  1: required i64 txnid
  2: optional string replPolicy
  5: optional CommitTxnKeyValue keyValue
  7: optional TxnType txn_type
}

struct AbortTxnRequest {
  1: required i64 txnid
  2: optional string replPolicy
  3: optional TxnType txn_type
  4: optional i64 errorCode
}

struct AbortTxnsRequest {
  1: required list<i64> txn_ids
  2: optional i64 errorCode
}

struct HeartbeatTxnRangeResponse {
  1: required set<i64> aborted
  2: required set<i64> nosuch
}

struct HeartbeatTxnRangeRequest {
  1: required i64 min
  2: required i64 max
}

struct GetOpenTxnsResponse {
  1: required i64 txn_high_water_mark
  2: required list<i64> open_txns
  3: optional i64 min_open_txn
  4: required binary abortedBits
}

struct GetOpenTxnsRequest {
  1: optional list<TxnType> excludeTxnTypes
}

struct TxnInfo {
  1: required i64 id
  2: required TxnState state
  3: required string user
  4: required string hostname
  5: optional string agentInfo
  6: optional i32 heartbeatCount
  7: optional string metaInfo
  8: optional i64 startedTime
  9: optional i64 lastHeartbeatTime
}

struct GetOpenTxnsInfoResponse {
  1: required i64 txn_high_water_mark
  2: required list<TxnInfo> open_txns
}

struct ShowCompactResponseElement {
  1: required string dbname
  2: required string tablename
  3: optional string partitionname
  4: required CompactionType type
  5: required string state
  6: optional string workerid
  7: optional i64 start
  8: optional string runAs
  9: optional i64 hightestTxnId
  10: optional string metaInfo
  11: optional i64 endTime
  12: optional string hadoopJobId
  13: optional i64 id
  14: optional string errorMessage
  15: optional i64 enqueueTime
  16: optional string workerVersion
  17: optional string initiatorId
  18: optional string initiatorVersion
  19: optional i64 cleanerStart
  20: optional string poolName
  21: optional i64 nextTxnId
  22: optional i64 txnId
  23: optional i64 commitTime
  24: optional i64 hightestWriteId
}

struct ShowCompactResponse {
  1: required list<ShowCompactResponseElement> compacts
}

struct ShowCompactRequest {
  1: optional i64 id
  2: optional string poolName
  3: optional string dbName
  4: optional string tbName
  5: optional string partName
  6: optional CompactionType type
  7: optional string state
  8: optional i64 limit
  9: optional string order
}

struct TxnToWriteId {
  1: required i64 txnId
  2: required i64 writeId
}

struct AllocateTableWriteIdsResponse {
  1: required list<TxnToWriteId> txnToWriteIds
}

struct AllocateTableWriteIdsRequest {
  1: required string dbName
  2: required string tableName
  3: optional list<i64> txnIds
  4: optional string replPolicy
  6: optional bool reallocate
}

struct TableValidWriteIds {
  1: required string fullTableName
  2: required i64 writeIdHighWaterMark
  3: required list<i64> invalidWriteIds
  4: optional i64 minOpenWriteId
  5: required binary abortedBits
}

struct GetValidWriteIdsResponse {
  1: required list<TableValidWriteIds> tblValidWriteIds
}

struct GetValidWriteIdsRequest {
  1: required list<string> fullTableNames
  2: optional string validTxnList
  3: optional i64 writeId
}

struct MaxAllocatedTableWriteIdResponse {
  1: required i64 maxWriteId
}

struct MaxAllocatedTableWriteIdRequest {
  1: required string dbName
  2: required string tableName
}

struct PartitionsByExprResult {
  1: required list<Partition> partitions
  2: required bool hasUnknownPartitions
}

struct PartitionsByExprRequest {
  1: required string dbName
  2: required string tblName
  3: required binary expr
  4: optional string defaultPartitionName
  5: optional i16 maxParts = -1
  6: optional string catName
  7: optional string order
  10: optional bool skipColumnSchemaForPartition
  11: optional string includeParamKeyPattern
  12: optional string excludeParamKeyPattern
}

struct PartitionsSpecByExprResult {
  1: required list<PartitionSpec> partitionsSpec
  2: required bool hasUnknownPartitions
}

struct Materialization {
  1: required bool sourceTablesUpdateDeleteModified
  2: required bool sourceTablesCompacted
}

struct WMResourcePlan {
  1: required string name
  2: optional WMResourcePlanStatus status
  3: optional i32 queryParallelism
  4: optional string defaultPoolPath
  5: optional string ns
}

struct WMPool {
  1: required string resourcePlanName
  2: required string poolPath
  3: optional double allocFraction
  4: optional i32 queryParallelism
  5: optional string schedulingPolicy
  6: optional string ns
}

struct WMMapping {
  1: required string resourcePlanName
  2: required string entityType
  3: required string entityName
  4: optional string poolPath
  5: optional i32 ordering
  6: optional string ns
}

struct WMTrigger {
  1: required string resourcePlanName
  2: required string triggerName
  3: optional string triggerExpression
  4: optional string actionExpression
  5: optional bool isInUnmanaged
  6: optional string ns
}

struct WMPoolTrigger {
  1: required string pool
  2: required string trigger
  3: optional string ns
}

struct WMFullResourcePlan {
  1: required WMResourcePlan plan
  2: required list<WMPool> pools
  3: optional list<WMMapping> mappings
  4: optional list<WMTrigger> triggers
  5: optional list<WMPoolTrigger> poolTriggers
}

struct WMGetActiveResourcePlanResponse {
  1: optional WMFullResourcePlan resourcePlan
}

struct WMGetActiveResourcePlanRequest {
  1: optional string ns
}

struct WMGetAllResourcePlanResponse {
  1: optional list<WMResourcePlan> resourcePlans
}

struct WMGetAllResourcePlanRequest {
  1: optional string ns
}

struct WMGetResourcePlanResponse {
  1: optional WMFullResourcePlan resourcePlan
}

struct WMGetResourcePlanRequest {
  1: optional string resourcePlanName
  2: optional string ns
}

struct WMGetTriggersForResourePlanResponse {
  1: optional list<WMTrigger> triggers
}

struct WMGetTriggersForResourePlanRequest {
  1: optional string resourcePlanName
  2: optional string ns
}

struct ScheduledQueryKey {
  1: required string scheduleName
  2: required string clusterNamespace
}

struct ScheduledQueryPollResponse {
  1: optional ScheduledQueryKey scheduleKey
  2: optional i64 executionId
  3: optional string query
  4: optional string user
}

struct ScheduledQueryPollRequest {
  1: required string clusterNamespace
}

struct ExtendedTableInfo {
  1: required string tblName
  2: optional i32 accessType
  3: optional list<string> requiredReadCapabilities
  4: optional list<string> requiredWriteCapabilities
}

struct GetTablesExtRequest {
  1: required string catalog
  2: required string database
  3: required string tableNamePattern
  4: required i32 requestedFields
  5: optional i32 limit
  6: optional list<string> processorCapabilities
}

struct DataConnector {
  1: optional string name
  2: optional string type
  3: optional string url
  4: optional string description
  5: optional map<string, string> parameters
  6: optional string ownerName
  7: optional PrincipalType ownerType
  8: optional i32 createTime
}

struct CreateDataConnectorRequest {
  1: required DataConnector connector
}

struct GetDataConnectorRequest {
  1: required string connectorName
}

struct AlterDataConnectorRequest {
  1: required string connectorName
  2: required DataConnector newConnector
}

struct DropDataConnectorRequest {
  1: required string connectorName
  2: optional bool ifNotExists
}

struct StoredProcedure {
  1: optional string name
  2: optional string dbName
  3: optional string catName
  4: optional string ownerName
  5: optional string source
}

struct StoredProcedureRequest {
  1: required string catName
  2: required string dbName
  3: required string procName
}

struct ListStoredProcedureRequest {
  1: required string catName
  2: optional string dbName
}

struct AddPackageRequest {
  1: optional string catName
  2: optional string dbName
  3: optional string packageName
  4: optional string ownerName
  5: optional string header
  6: optional string body
}

struct Package {
  1: optional string catName
  2: optional string dbName
  3: optional string packageName
  4: optional string ownerName
  5: optional string header
  6: optional string body
}

struct GetPackageRequest {
  1: required string catName
  2: required string dbName
  3: required string packageName
}

struct ListPackageRequest {
  1: required string catName
  2: optional string dbName
}

struct DropPackageRequest {
  1: required string catName
  2: required string dbName
  3: required string packageName
}

struct Type {
  1: optional string name
  2: optional string type1
  3: optional string type2
  4: optional list<FieldSchema> fields
}

struct RuntimeStat {
  1: optional i32 createTime
  2: required i32 weight
  3: required binary payload
}

struct GetRuntimeStatsRequest {
  1: required i32 maxWeight
  2: required i32 maxCreateTime
}

struct GetDatabaseObjectsResponse {
  1: required list<Database> databases
}

struct GetDatabaseObjectsRequest {
  1: optional string catalogName
  2: optional string pattern
}

struct DeleteColumnStatisticsRequest {
  1: optional string cat_name
  2: required string db_name
  3: required string tbl_name
  4: optional list<string> part_names
  5: optional list<string> col_names
  6: optional string engine
  7: optional bool tableLevel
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
  void create_table_with_constraints(1: required Table table, 2: list<SQLPrimaryKey> primary_keys,
      3: list<SQLForeignKey> foreign_keys, 4: list<SQLUniqueConstraint> unique_constraints,
      5: list<SQLNotNullConstraint> not_null_constraints,
      6: list<SQLDefaultConstraint> default_constraints,
      7: list<SQLCheckConstraint> check_constraints)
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
  list<string> get_materialized_views_for_rewriting(1: string db_name)
    throws (1: MetaException meta)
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

  // Changing partitions
  Partition add_partition(1: required Partition partition)
    throws (1: InvalidObjectException invalid_object, 2: AlreadyExistsException already_exists,
      3: MetaException meta)
  Partition add_partition_with_environment_context(1: required Partition partition,
      2: EnvironmentContext context)
    throws (1: InvalidObjectException invalid_object, 2: AlreadyExistsException already_exists,
      3: MetaException meta)
  i32 add_partitions(1: list<Partition> partitions)
    throws (1: InvalidObjectException invalid_object, 2: AlreadyExistsException already_exists,
      3: MetaException meta)
  i32 add_partitions_pspec(1: list<PartitionSpec> partitions)
    throws (1: InvalidObjectException invalid_object, 2: AlreadyExistsException already_exists,
      3: MetaException meta)
  AddPartitionsResult add_partitions_req(1: required AddPartitionsRequest request)
    throws (1: InvalidObjectException invalid_object, 2: AlreadyExistsException already_exists,
      3: MetaException meta)
  Partition append_partition(1: string db_name, 2: string table_name, 3: list<string> values)
    throws (1: InvalidObjectException invalid_object, 2: AlreadyExistsException already_exists,
      3: MetaException meta)
  Partition append_partition_with_environment_context(1: string db_name, 2: string table_name,
      3: list<string> values, 4: EnvironmentContext context)
    throws (1: InvalidObjectException invalid_object, 2: AlreadyExistsException already_exists,
      3: MetaException meta)
  Partition append_partition_by_name(1: string db_name, 2: string table_name,
      3: string partition_name)
    throws (1: InvalidObjectException invalid_object, 2: AlreadyExistsException already_exists,
      3: MetaException meta)
  Partition append_partition_by_name_with_environment_context(1: string db_name,
      2: string table_name, 3: string partition_name, 4: EnvironmentContext context)
    throws (1: InvalidObjectException invalid_object, 2: AlreadyExistsException already_exists,
      3: MetaException meta)
  Partition append_partition_req(1: required AppendPartitionsRequest request)
    throws (1: InvalidObjectException invalid_object, 2: AlreadyExistsException already_exists,
      3: MetaException meta)
  void alter_partition(1: string db_name, 2: string table_name, 3: required Partition partition)
    throws (1: InvalidOperationException invalid_operation, 2: MetaException meta)
  void alter_partition_with_environment_context(1: string db_name, 2: string table_name,
      3: required Partition partition, 4: EnvironmentContext context)
    throws (1: InvalidOperationException invalid_operation, 2: MetaException meta)
  void alter_partitions(1: string db_name, 2: string table_name, 3: list<Partition> partitions)
    throws (1: InvalidOperationException invalid_operation, 2: MetaException meta)
  void alter_partitions_with_environment_context(1: string db_name, 2: string table_name,
      3: list<Partition> partitions, 4: EnvironmentContext context)
    throws (1: InvalidOperationException invalid_operation, 2: MetaException meta)
  AlterPartitionsResponse alter_partitions_req(1: required AlterPartitionsRequest request)
    throws (1: InvalidOperationException invalid_operation, 2: MetaException meta)
  void rename_partition(1: string db_name, 2: string table_name, 3: list<string> values,
      4: required Partition partition)
    throws (1: InvalidOperationException invalid_operation, 2: MetaException meta)
  RenamePartitionResponse rename_partition_req(1: required RenamePartitionRequest request)
    throws (1: InvalidOperationException invalid_operation, 2: MetaException meta)
  Partition exchange_partition(1: map<string, string> partition_specs, 2: string source_db,
      3: string source_table_name, 4: string dest_db, 5: string dest_table_name)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object,
      3: InvalidObjectException invalid_object, 4: InvalidInputException invalid_input)
  list<Partition> exchange_partitions(1: map<string, string> partition_specs, 2: string source_db,
      3: string source_table_name, 4: string dest_db, 5: string dest_table_name)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object,
      3: InvalidObjectException invalid_object, 4: InvalidInputException invalid_input)
  bool drop_partition(1: string db_name, 2: string table_name, 3: list<string> values,
      4: bool delete_data)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  bool drop_partition_with_environment_context(1: string db_name, 2: string table_name,
      3: list<string> values, 4: bool delete_data, 5: EnvironmentContext context)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  bool drop_partition_by_name(1: string db_name, 2: string table_name, 3: string partition_name,
      4: bool delete_data)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  bool drop_partition_by_name_with_environment_context(1: string db_name, 2: string table_name,
      3: string partition_name, 4: bool delete_data, 5: EnvironmentContext context)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  bool drop_partition_req(1: required DropPartitionRequest request)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  DropPartitionsResult drop_partitions_req(1: required DropPartitionsRequest request)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  void truncate_table(1: string db_name, 2: string table_name, 3: list<string> part_names)
    throws (1: MetaException meta)
  TruncateTableResponse truncate_table_req(1: required TruncateTableRequest request)
    throws (1: MetaException meta)

  // Reading partitions
  Partition get_partition(1: string db_name, 2: string table_name, 3: list<string> values)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)
  Partition get_partition_by_name(1: string db_name, 2: string table_name,
      3: string partition_name)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)
  GetPartitionResponse get_partition_req(1: required GetPartitionRequest request)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)
  Partition get_partition_with_auth(1: string db_name, 2: string table_name,
      3: list<string> values, 4: string user_name, 5: list<string> group_names)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)
  list<Partition> get_partitions(1: string db_name, 2: string table_name, 3: i16 max_parts = -1)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  PartitionsResponse get_partitions_req(1: required PartitionsRequest request)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  list<Partition> get_partitions_with_auth(1: string db_name, 2: string table_name,
      3: i16 max_parts = -1, 4: string user_name, 5: list<string> group_names)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  list<Partition> get_partitions_ps(1: string db_name, 2: string table_name,
      3: list<string> values, 4: i16 max_parts = -1)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)
  list<Partition> get_partitions_ps_with_auth(1: string db_name, 2: string table_name,
      3: list<string> values, 4: i16 max_parts = -1, 5: string user_name,
      6: list<string> group_names)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  GetPartitionsPsWithAuthResponse get_partitions_ps_with_auth_req(
      1: required GetPartitionsPsWithAuthRequest request)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)
  list<Partition> get_partitions_by_names(1: string db_name, 2: string table_name,
      3: list<string> names)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object,
      3: InvalidObjectException invalid_object)
  GetPartitionsByNamesResult get_partitions_by_names_req(
      1: required GetPartitionsByNamesRequest request)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object,
      3: InvalidObjectException invalid_object)
  list<Partition> get_partitions_by_filter(1: string db_name, 2: string table_name,
      3: string filter, 4: i16 max_parts = -1)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)
  list<Partition> get_partitions_by_filter_req(1: required GetPartitionsByFilterRequest request)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)
  i32 get_num_partitions_by_filter(1: string db_name, 2: string table_name, 3: string filter)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)
  list<PartitionSpec> get_partitions_pspec(1: string db_name, 2: string table_name,
      3: i32 max_parts = -1)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  list<PartitionSpec> get_part_specs_by_filter(1: string db_name, 2: string table_name,
      3: string filter, 4: i32 max_parts = -1)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)
  GetPartitionsResponse get_partitions_with_specs(1: required GetPartitionsRequest request)
    throws (1: MetaException meta)
  list<string> get_partition_names(1: string db_name, 2: string table_name, 3: i16 max_parts = -1)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  list<string> fetch_partition_names_req(1: required PartitionsRequest request)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  list<string> get_partition_names_ps(1: string db_name, 2: string table_name,
      3: list<string> values, 4: i16 max_parts = -1)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)
  GetPartitionNamesPsResponse get_partition_names_ps_req(
      1: required GetPartitionNamesPsRequest request)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)
  PartitionValuesResponse get_partition_values(1: required PartitionValuesRequest request)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)
  list<string> partition_name_to_vals(1: string partition_name)
    throws (1: MetaException meta)
  map<string, string> partition_name_to_spec(1: string partition_name)
    throws (1: MetaException meta)
  bool partition_name_has_valid_characters(1: list<string> values, 2: bool throw_exception)
    throws (1: MetaException meta)

  // Column statistics
  ColumnStatistics get_table_column_statistics(1: string db_name, 2: string table_name,
      3: string column_name)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta,
      3: InvalidInputException invalid_input, 4: InvalidObjectException invalid_object)
  TableStatsResult get_table_statistics_req(1: required TableStatsRequest request)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  ColumnStatistics get_partition_column_statistics(1: string db_name, 2: string table_name,
      3: string partition_name, 4: string column_name)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta,
      3: InvalidInputException invalid_input, 4: InvalidObjectException invalid_object)
  PartitionsStatsResult get_partitions_statistics_req(1: required PartitionsStatsRequest request)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  AggrStats get_aggr_stats_for(1: required PartitionsStatsRequest request)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  bool update_table_column_statistics(1: required ColumnStatistics statistics)
    throws (1: NoSuchObjectException no_such_object, 2: InvalidObjectException invalid_object,
      3: MetaException meta, 4: InvalidInputException invalid_input)
  SetPartitionsStatsResponse update_table_column_statistics_req(
      1: required SetPartitionsStatsRequest request)
    throws (1: NoSuchObjectException no_such_object, 2: InvalidObjectException invalid_object,
      3: MetaException meta, 4: InvalidInputException invalid_input)
  bool update_partition_column_statistics(1: required ColumnStatistics statistics)
    throws (1: NoSuchObjectException no_such_object, 2: InvalidObjectException invalid_object,
      3: MetaException meta, 4: InvalidInputException invalid_input)
  SetPartitionsStatsResponse update_partition_column_statistics_req(
      1: required SetPartitionsStatsRequest request)
    throws (1: NoSuchObjectException no_such_object, 2: InvalidObjectException invalid_object,
      3: MetaException meta, 4: InvalidInputException invalid_input)
  bool set_aggr_stats_for(1: required SetPartitionsStatsRequest request)
    throws (1: NoSuchObjectException no_such_object, 2: InvalidObjectException invalid_object,
      3: MetaException meta, 4: InvalidInputException invalid_input)
  bool delete_table_column_statistics(1: string db_name, 2: string table_name,
      3: string column_name, 4: string engine)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta,
      3: InvalidObjectException invalid_object, 4: InvalidInputException invalid_input)
  bool delete_partition_column_statistics(1: string db_name, 2: string table_name,
      3: string partition_name, 4: string column_name, 5: string engine)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta,
      3: InvalidObjectException invalid_object, 4: InvalidInputException invalid_input)

  // Functions
  void create_function(1: required Function definition)
    throws (1: AlreadyExistsException already_exists, 2: InvalidObjectException invalid_object,
      3: MetaException meta, 4: NoSuchObjectException no_such_object)
  void alter_function(1: string db_name, 2: string function_name, 3: required Function definition)
    throws (1: InvalidOperationException invalid_operation, 2: MetaException meta)
  void drop_function(1: string db_name, 2: string function_name)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  Function get_function(1: string db_name, 2: string function_name)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)
  list<string> get_functions(1: string db_name, 2: string pattern)
    throws (1: MetaException meta)
  GetFunctionsResponse get_functions_req(1: required GetFunctionsRequest request)
    throws (1: MetaException meta)
  GetAllFunctionsResponse get_all_functions()
    throws (1: MetaException meta)

  // Catalogs
  void create_catalog(1: required CreateCatalogRequest request)
    throws (1: AlreadyExistsException already_exists, 2: InvalidObjectException invalid_object,
      3: MetaException meta)
  void alter_catalog(1: required AlterCatalogRequest request)
    throws (1: NoSuchObjectException no_such_object,
      2: InvalidOperationException invalid_operation, 3: MetaException meta)
  GetCatalogResponse get_catalog(1: required GetCatalogRequest request)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  GetCatalogsResponse get_catalogs()
    throws (1: MetaException meta)
  void drop_catalog(1: required DropCatalogRequest request)
    throws (1: NoSuchObjectException no_such_object,
      2: InvalidOperationException invalid_operation, 3: MetaException meta)
  string get_metastore_db_uuid()
    throws (1: MetaException meta)

  // Delegation tokens
  string get_delegation_token(1: string owner, 2: string renewer)
    throws (1: MetaException meta)
  i64 renew_delegation_token(1: string token)
    throws (1: MetaException meta)
  void cancel_delegation_token(1: string token)
    throws (1: MetaException meta)

  // Constraints
  void add_primary_key(1: required AddPrimaryKeyRequest request)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  void add_foreign_key(1: required AddForeignKeyRequest request)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  void add_unique_constraint(1: required AddUniqueConstraintRequest request)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  void add_not_null_constraint(1: required AddNotNullConstraintRequest request)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  void add_default_constraint(1: required AddDefaultConstraintRequest request)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  void add_check_constraint(1: required AddCheckConstraintRequest request)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  void drop_constraint(1: required DropConstraintRequest request)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  PrimaryKeysResponse get_primary_keys(1: required PrimaryKeysRequest request)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)
  ForeignKeysResponse get_foreign_keys(1: required ForeignKeysRequest request)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)
  UniqueConstraintsResponse get_unique_constraints(1: required UniqueConstraintsRequest request)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)
  NotNullConstraintsResponse get_not_null_constraints(
      1: required NotNullConstraintsRequest request)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)
  DefaultConstraintsResponse get_default_constraints(
      1: required DefaultConstraintsRequest request)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)
  CheckConstraintsResponse get_check_constraints(1: required CheckConstraintsRequest request)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)
  AllTableConstraintsResponse get_all_table_constraints(
      1: required AllTableConstraintsRequest request)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)

  // Roles and privileges
  bool create_role(1: required Role role)
    throws (1: MetaException meta)
  bool drop_role(1: string role_name)
    throws (1: MetaException meta)
  list<string> get_role_names()
    throws (1: MetaException meta)
  bool grant_role(1: string role_name, 2: string principal_name, 3: PrincipalType principal_type,
      4: string grantor, 5: PrincipalType grantor_type, 6: bool grant_option)
    throws (1: MetaException meta)
  bool revoke_role(1: string role_name, 2: string principal_name, 3: PrincipalType principal_type)
    throws (1: MetaException meta)
  GrantRevokeRoleResponse grant_revoke_role(1: required GrantRevokeRoleRequest request)
    throws (1: MetaException meta)
  list<Role> list_roles(1: string principal_name, 2: PrincipalType principal_type)
    throws (1: MetaException meta)
  GetPrincipalsInRoleResponse get_principals_in_role(
      1: required GetPrincipalsInRoleRequest request)
    throws (1: MetaException meta)
  GetRoleGrantsForPrincipalResponse get_role_grants_for_principal(
      1: required GetRoleGrantsForPrincipalRequest request)
    throws (1: MetaException meta)
  bool grant_privileges(1: required PrivilegeBag privileges)
    throws (1: MetaException meta)
  bool revoke_privileges(1: required PrivilegeBag privileges)
    throws (1: MetaException meta)
  GrantRevokePrivilegeResponse grant_revoke_privileges(
      1: required GrantRevokePrivilegeRequest request)
    throws (1: MetaException meta)
  GrantRevokePrivilegeResponse refresh_privileges(1: required HiveObjectRef obj_to_refresh,
      2: string authorizer, 3: required GrantRevokePrivilegeRequest request)
    throws (1: MetaException meta)
  list<HiveObjectPrivilege> list_privileges(1: string principal_name,
      2: PrincipalType principal_type, 3: HiveObjectRef hive_object)
    throws (1: MetaException meta)
  PrincipalPrivilegeSet get_privilege_set(1: required HiveObjectRef hive_object,
      2: string user_name, 3: list<string> group_names)
    throws (1: MetaException meta)

  // Notifications
  CurrentNotificationEventId get_current_notificationEventId()
  NotificationEventResponse get_next_notification(1: required NotificationEventRequest request)
  NotificationEventsCountResponse get_notification_events_count(
      1: required NotificationEventsCountRequest request)
  FireEventResponse fire_listener_event(1: required FireEventRequest request)

  // Hive's transactions
  OpenTxnsResponse open_txns(1: required OpenTxnRequest request)
  void commit_txn(1: required CommitTxnRequest request)
    throws (1: NoSuchTxnException no_such_txn, 2: TxnAbortedException txn_aborted)
  void abort_txn(1: required AbortTxnRequest request)
    throws (1: NoSuchTxnException no_such_txn)
  void abort_txns(1: required AbortTxnsRequest request)
    throws (1: NoSuchTxnException no_such_txn)
  HeartbeatTxnRangeResponse heartbeat_txn_range(1: required HeartbeatTxnRangeRequest request)
  GetOpenTxnsResponse get_open_txns()
  GetOpenTxnsResponse get_open_txns_req(1: required GetOpenTxnsRequest request)
  GetOpenTxnsInfoResponse get_open_txns_info()
  i64 get_latest_txnid_in_conflict(1: i64 txn_id)
    throws (1: MetaException meta)
  ShowCompactResponse show_compact(1: required ShowCompactRequest request)

  // Write ids
  AllocateTableWriteIdsResponse
      allocate_table_write_ids(1: required AllocateTableWriteIdsRequest request)
    throws (1: NoSuchTxnException no_such_txn, 2: TxnAbortedException txn_aborted,
      3: MetaException meta)
  GetValidWriteIdsResponse get_valid_write_ids(1: required GetValidWriteIdsRequest request)
    throws (1: NoSuchTxnException no_such_txn, 2: MetaException meta)
  MaxAllocatedTableWriteIdResponse
      get_max_allocated_table_write_id(1: required MaxAllocatedTableWriteIdRequest request)
    throws (1: MetaException meta)
  void add_write_ids_to_min_history(1: i64 txn_id, 2: map<string, i64> write_ids)
    throws (1: MetaException meta)

  // Partitions by expression
  PartitionsByExprResult get_partitions_by_expr(1: required PartitionsByExprRequest request)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)
  PartitionsSpecByExprResult
      get_partitions_spec_by_expr(1: required PartitionsByExprRequest request)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)
  list<string> get_partition_names_req(1: required PartitionsByExprRequest request)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)

  // Materialized views
  list<Table> get_all_materialized_view_objects_for_rewriting()
    throws (1: MetaException meta)
  Materialization
      get_materialization_invalidation_info(1: required CreationMetadata creation_metadata,
      2: string valid_txn_list)
    throws (1: MetaException meta, 2: InvalidOperationException invalid_operation,
      3: UnknownDBException unknown_db)
  void update_creation_metadata(1: string catalog_name, 2: string db_name, 3: string table_name,
      4: required CreationMetadata creation_metadata)
    throws (1: MetaException meta, 2: InvalidOperationException invalid_operation,
      3: UnknownDBException unknown_db)
  LockResponse get_lock_materialization_rebuild(1: string db_name, 2: string table_name,
      3: i64 txn_id)
  bool heartbeat_lock_materialization_rebuild(1: string db_name, 2: string table_name,
      3: i64 txn_id)

  // What else HiveServer2 asks
  WMGetActiveResourcePlanResponse
      get_active_resource_plan(1: required WMGetActiveResourcePlanRequest request)
    throws (1: MetaException meta)
  WMGetAllResourcePlanResponse
      get_all_resource_plans(1: required WMGetAllResourcePlanRequest request)
    throws (1: MetaException meta)
  WMGetResourcePlanResponse get_resource_plan(1: required WMGetResourcePlanRequest request)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  WMGetTriggersForResourePlanResponse
      get_triggers_for_resourceplan(1: required WMGetTriggersForResourePlanRequest request)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  ScheduledQueryPollResponse scheduled_query_poll(1: required ScheduledQueryPollRequest request)
    throws (1: MetaException meta)
  list<ExtendedTableInfo> get_tables_ext(1: required GetTablesExtRequest request)
    throws (1: MetaException meta)

  // Data connectors
  void create_dataconnector_req(1: required CreateDataConnectorRequest request)
    throws (1: AlreadyExistsException already_exists, 2: InvalidObjectException invalid_object,
      3: MetaException meta)
  DataConnector get_dataconnector_req(1: required GetDataConnectorRequest request)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  list<string> get_dataconnectors()
    throws (1: MetaException meta)
  void alter_dataconnector_req(1: required AlterDataConnectorRequest request)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)
  void drop_dataconnector_req(1: required DropDataConnectorRequest request)
    throws (1: NoSuchObjectException no_such_object, 2: InvalidOperationException invalid_operation,
      3: MetaException meta)

  // Stored procedures and packages
  void create_stored_procedure(1: required StoredProcedure procedure)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta)
  StoredProcedure get_stored_procedure(1: required StoredProcedureRequest request)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)
  list<string> get_all_stored_procedures(1: required ListStoredProcedureRequest request)
    throws (1: MetaException meta)
  void drop_stored_procedure(1: required StoredProcedureRequest request)
    throws (1: MetaException meta)
  void add_package(1: required AddPackageRequest request)
    throws (1: MetaException meta)
  Package find_package(1: required GetPackageRequest request)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)
  list<string> get_all_packages(1: required ListPackageRequest request)
    throws (1: MetaException meta)
  void drop_package(1: required DropPackageRequest request)
    throws (1: MetaException meta)

  // Types, partition events and runtime statistics
  bool create_type(1: required Type definition)
    throws (1: AlreadyExistsException already_exists, 2: InvalidObjectException invalid_object,
      3: MetaException meta)
  Type get_type(1: string name)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)
  map<string, Type> get_type_all(1: string name)
    throws (1: MetaException meta)
  bool drop_type(1: string name)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object)
  void markPartitionForEvent(1: string db_name, 2: string table_name,
      3: map<string, string> part_vals, 4: PartitionEventType event_type)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object,
      3: UnknownDBException unknown_db, 4: UnknownTableException unknown_table,
      5: UnknownPartitionException unknown_partition,
      6: InvalidPartitionException invalid_partition)
  bool isPartitionMarkedForEvent(1: string db_name, 2: string table_name,
      3: map<string, string> part_vals, 4: PartitionEventType event_type)
    throws (1: MetaException meta, 2: NoSuchObjectException no_such_object,
      3: UnknownDBException unknown_db, 4: UnknownTableException unknown_table,
      5: UnknownPartitionException unknown_partition,
      6: InvalidPartitionException invalid_partition)
  void add_runtime_stats(1: required RuntimeStat statistic)
    throws (1: MetaException meta)
  list<RuntimeStat> get_runtime_stats(1: required GetRuntimeStatsRequest request)
    throws (1: MetaException meta)

  // Since Hive 4.1
  GetDatabaseObjectsResponse get_databases_req(1: required GetDatabaseObjectsRequest request)
    throws (1: MetaException meta)
  bool delete_column_statistics_req(1: required DeleteColumnStatisticsRequest request)
    throws (1: NoSuchObjectException no_such_object, 2: MetaException meta,
      3: InvalidObjectException invalid_object, 4: InvalidInputException invalid_input)
}
