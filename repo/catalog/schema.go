package catalog

import "hash/crc32"

// schema is every table of one file, each declared beside the code that uses it.
type schema string

const (
	mainSchema   schema = marksSchema + filesSchema + historySchema + threadsSchema
	searchSchema schema = marksSchema + indexSchema + tallySchema
)

// version changes with any edit to the schema, a comment in it included, and a catalog of another version is built
// again. So after changing what goes into a table, reword that table's comment.
func (s schema) version() int32 {
	return int32(crc32.ChecksumIEEE([]byte(s)) >> 1)
}
