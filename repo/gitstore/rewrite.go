package gitstore

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// Rewriter makes altered copies of trees and commits. A copy depends on nothing but the original and the
// alteration, so that machines which rewrite a history apart arrive at the same ids.
type Rewriter struct {
	db   *objects
	out  *sink
	last map[string]pruned // by folder: neighbouring commits share most of theirs
}

// pruned is a tree, and what it became without some paths.
type pruned struct {
	from  Hash
	paths []string
	to    version
}

// Rewrite runs fn and stores the objects that it makes. They can then be read, and MoveTo can name them.
// Until something does they are unreachable, so a kill changes nothing. It comes before any Commit.
func (tx *Tx) Rewrite(fn func(*Rewriter) error) error {
	w := &Rewriter{db: tx.s.objects, out: tx.s.newSink(), last: map[string]pruned{}}
	defer w.out.close()
	if err := fn(w); err != nil {
		return err
	}
	moves, err := w.out.finish()
	if err == nil {
		err = syncPaths(sources(moves)...)
	}
	if err != nil {
		return explain(err)
	}
	dirs, err := install(moves)
	return explain(cmp.Or(err, syncPaths(dirs...)))
}

// Without returns a tree less some files, which are in order, and the folders that they leave empty.
// It is zero if nothing is left.
func (w *Rewriter) Without(tree Hash, paths []string) (Hash, error) {
	return w.without("", tree, paths)
}

func (w *Rewriter) without(dir string, tree Hash, paths []string) (Hash, error) {
	last := w.last[dir]
	if last.from == tree && slices.Equal(last.paths, paths) {
		return last.to.hash, nil
	}
	old, err := w.db.tree(tree)
	if err != nil {
		return Hash{}, err
	}
	data := old
	for rest := paths; len(rest) > 0; {
		name, _, deeper := strings.Cut(rest[0][len(dir):], "/")
		sub, n := dir+name+"/", 1
		for deeper && n < len(rest) && strings.HasPrefix(rest[n], sub) {
			n++
		}
		if e, _ := findEntry(data, name); e != nil && e.isDir() == deeper {
			left := e.entry()
			if left.Hash = (Hash{}); deeper {
				if left.Hash, err = w.without(sub, e.hash(), rest[:n]); err != nil {
					return Hash{}, err
				}
			}
			if left.Hash != e.hash() {
				data = withEntry(data, name, left)
			}
		}
		rest = rest[n:]
	}
	to := version{tree, data}
	if len(data) == 0 {
		to = version{}
	} else if !bytes.Equal(data, old) {
		to.hash = w.out.add(object{plumbing.TreeObject, data}, last.to)
	}
	w.last[dir] = pruned{tree, paths, to}
	return to.hash, nil
}

// Commit returns a commit with another tree and parents, and another message unless that is "". Its people and
// dates stay. Its signatures go, since they would be false.
func (w *Rewriter) Commit(old, tree Hash, parents []Hash, message string) (Hash, error) {
	original, err := w.db.readAs(plumbing.CommitObject, old)
	if err != nil {
		return Hash{}, err
	}
	if tree.IsZero() {
		tree = w.out.add(object{kind: plumbing.TreeObject}, version{})
	}
	data := fmt.Appendf(make([]byte, 0, len(original)), "tree %s\n", tree)
	for _, parent := range parents {
		data = fmt.Appendf(data, "parent %s\n", parent)
	}
	header, body, _ := bytes.Cut(original, []byte("\n\n"))
	keep := false
	for line := range bytes.SplitSeq(header, []byte("\n")) {
		// A line with no key continues the one before.
		if key, _, _ := bytes.Cut(line, []byte(" ")); len(key) > 0 {
			keep = !slices.Contains([]string{"tree", "parent", "gpgsig", "gpgsig-sha256", "mergetag"}, string(key))
		}
		if keep {
			data = append(append(data, line...), '\n')
		}
	}
	if message != "" {
		body = []byte(message)
	}
	data = append(append(data, '\n'), body...)
	return w.out.add(object{plumbing.CommitObject, data}, version{}), explain(w.out.err)
}
