// Command client does one thing to a table through iceberg-go's Hive catalog, and prints the
// result as JSON. Only local files are supported, so no cloud storage driver is registered.
//
//	client URI namespace DB
//	client URI list      DB
//	client URI create    DB.TABLE [KEY=VALUE]...
//	client URI append    DB.TABLE ROWS...          one commit for each JSON array of rows
//	client URI read      DB.TABLE
//	client URI rename    DB.TABLE DB.TABLE
//	client URI drop      DB.TABLE
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/catalog/hive"
	"github.com/apache/iceberg-go/table"
)

var ctx = context.Background()

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func create(hms *hive.Catalog, name table.Identifier, settings []string) *table.Table {
	schema := iceberg.NewSchema(0,
		iceberg.NestedField{ID: 1, Name: "id", Type: iceberg.PrimitiveTypes.Int64},
		iceberg.NestedField{ID: 2, Name: "city", Type: iceberg.PrimitiveTypes.String})
	properties := iceberg.Properties{}
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		properties[key] = value
	}
	return must(hms.CreateTable(ctx, name, schema, catalog.WithProperties(properties)))
}

// appendRows tries again when another writer came first. With the Hive catalog, iceberg-go does
// not: it finds under the lock that the branch has moved, and reports that as a plain error.
func appendRows(hms *hive.Catalog, name table.Identifier, rows string) *table.Table {
	for {
		updated, err := tryAppend(must(hms.LoadTable(ctx, name)), rows)
		if err == nil || !strings.HasPrefix(err.Error(), "requirement failed: branch") {
			return must(updated, err)
		}
	}
}

func tryAppend(target *table.Table, rows string) (*table.Table, error) {
	schema := must(table.SchemaToArrowSchema(target.Schema(), nil, false, false))
	data := must(array.TableFromJSON(memory.DefaultAllocator, schema, []string{rows}))
	defer data.Release()
	return target.AppendTable(ctx, data, data.NumRows(), nil)
}

func read(source *table.Table) []json.RawMessage {
	_, batches, err := source.Scan().ToArrowRecords(ctx)
	check(err)
	rows := []json.RawMessage{}
	for batch, err := range batches {
		check(err)
		var more []json.RawMessage
		check(json.Unmarshal(must(batch.MarshalJSON()), &more))
		rows = append(rows, more...)
		batch.Release()
	}
	return rows
}

// run returns names, rows, or the metadata location that the command left.
func run(hms *hive.Catalog, command string, name table.Identifier, arguments []string) any {
	switch command {
	case "namespace":
		check(hms.CreateNamespace(ctx, name, nil))
		return nil
	case "list":
		names := []string{}
		for found, err := range hms.ListTables(ctx, name) {
			names = append(names, strings.Join(must(found, err), "."))
		}
		return names
	case "create":
		return create(hms, name, arguments).MetadataLocation()
	case "append":
		var pointer string
		for _, rows := range arguments {
			pointer = appendRows(hms, name, rows).MetadataLocation()
		}
		return pointer
	case "read":
		return read(must(hms.LoadTable(ctx, name)))
	case "rename":
		return must(hms.RenameTable(ctx, name, strings.Split(arguments[0], "."))).MetadataLocation()
	case "drop":
		check(hms.DropTable(ctx, name))
		return nil
	}
	log.Fatalf("unknown command %q", command)
	return nil
}

func main() {
	log.SetFlags(0)
	if len(os.Args) < 4 {
		log.Fatal("usage: client URI COMMAND NAME [ARGUMENT]...")
	}
	hms := must(hive.NewCatalog(iceberg.Properties{"uri": os.Args[1]}))
	result := run(hms, os.Args[2], strings.Split(os.Args[3], "."), os.Args[4:])
	check(hms.Close())
	check(json.NewEncoder(os.Stdout).Encode(result))
}
