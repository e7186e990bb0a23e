package catalog

// Span is a stretch of the main line: the commits after From, up to and including To, by their Seq.
type Span struct{ From, To int64 }

// Span finds the stretch between two commits. An empty from is the start. It fails to if either has left the main line.
func (t *Tx) Span(from, to string) (s Span, found bool, err error) {
	var a Place
	if from != "" {
		if a, found, err = t.Place(from); !found {
			return s, false, err
		}
	}
	b, found, err := t.Place(to)
	return Span{a.Seq, b.Seq}, found && a.Depth >= 0 && b.Depth >= 0 && a.Seq <= b.Seq, err
}

// Lineage is what happened to one path within a span.
type Lineage struct {
	Path       string
	Now        string     // its blob at the end, if any
	Superseded []PastBlob // the newest first
}

// PastBlob is a version of a file, and a commit that has it.
type PastBlob struct{ Blob, Commit string }

const supersededPaths = `SELECT DISTINCT path FROM versions INDEXED BY versions_by_path WHERE path > ?3 AND died > ?1 AND died <= ?2`

// CountLineages is how many paths, after one, lost a version within the span.
func (t *Tx) CountLineages(s Span, after string) (n int, err error) {
	_, err = t.row(`SELECT count(*) FROM (`+supersededPaths+`)`, []any{s.From, s.To, after}, &n)
	return n, err
}

// Lineages returns the first few of those paths, in order.
func (t *Tx) Lineages(s Span, after string, limit int) (all []Lineage, err error) {
	var path string
	var v PastBlob
	var current, gone bool
	err = t.rows(`SELECT v.path, lower(hex(v.blob)), lower(hex(c.hash)), ifnull(v.died > ?2, 1), v.gone
		FROM versions v INDEXED BY versions_by_path JOIN commits c USING (seq)
		WHERE v.path IN (`+supersededPaths+` ORDER BY path LIMIT ?4) AND v.seq <= ?2 AND ifnull(v.died > ?1, 1)
		ORDER BY v.path, v.seq DESC`,
		[]any{s.From, s.To, after, limit}, []any{&path, &v.Blob, &v.Commit, &current, &gone}, func() {
			if len(all) == 0 || all[len(all)-1].Path != path {
				all = append(all, Lineage{Path: path})
			}
			switch l := &all[len(all)-1]; {
			case gone:
			case current:
				l.Now = v.Blob
			default:
				l.Superseded = append(l.Superseded, v)
			}
		})
	return all, err
}
