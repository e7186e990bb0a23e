package catalog

import "hash/crc32"

// schema is every table, each declared beside the code that uses it.
func schema() string {
	return marksSchema + filesSchema + historySchema + threadsSchema
}

// schemaVersion changes with any edit to the schema, a comment in it included, and a catalog of another version
// is built again. So after changing what goes into a table, reword that table's comment.
func schemaVersion() int32 {
	return int32(crc32.ChecksumIEEE([]byte(schema())) >> 1)
}
