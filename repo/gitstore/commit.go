package gitstore

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
)

// Commit is a commit as history needs it.
type Commit struct {
	Hash, Tree Hash
	Parents    []Hash
	Time       time.Time // the committer's
	Message    string
}

// Commit reads a commit.
func (s *Store) Commit(h Hash) (Commit, error) { return s.objects.commit(h) }

func (db *objects) commit(h Hash) (Commit, error) {
	data, err := db.readAs(plumbing.CommitObject, h)
	if err != nil {
		return Commit{}, err
	}
	header, message, _ := bytes.Cut(data, []byte("\n\n"))
	c := Commit{Hash: h, Message: string(message)}
	for line := range bytes.SplitSeq(header, []byte("\n")) {
		switch key, value, _ := bytes.Cut(line, []byte(" ")); string(key) {
		case "tree":
			c.Tree = parseHash(value)
		case "parent":
			c.Parents = append(c.Parents, parseHash(value))
		case "committer":
			stamp, _, _ := bytes.Cut(bytes.TrimSpace(value[bytes.LastIndexByte(value, '>')+1:]), []byte(" "))
			seconds, _ := strconv.ParseInt(string(stamp), 10, 64) // git too reads a bad date as 1970
			c.Time = time.Unix(seconds, 0)
		}
	}
	if c.Tree.IsZero() {
		return Commit{}, damaged("commit "+h.String(), errMalformed)
	}
	return c, nil
}

func parseHash(text []byte) (h Hash) {
	if len(text) != 2*hashSize {
		return Hash{}
	}
	if _, err := hex.Decode(h[:], text); err != nil {
		return Hash{}
	}
	return h
}

// TreeOf returns the tree of a commit, and zero for zero.
func (s *Store) TreeOf(commit Hash) (Hash, error) {
	if commit.IsZero() {
		return Hash{}, nil
	}
	c, err := s.Commit(commit)
	return c.Tree, err
}

// newCommit encodes a commit made now. Zero parents are left out.
func (s *Store) newCommit(tree Hash, message string, parents ...Hash) object {
	data := fmt.Appendf(nil, "tree %s\n", tree)
	for _, parent := range parents {
		if !parent.IsZero() {
			data = fmt.Appendf(data, "parent %s\n", parent)
		}
	}
	who, now := s.identity(), time.Now()
	signature := fmt.Sprintf("%s <%s> %d %s", who.Name, who.Email, now.Unix(), now.Format("-0700"))
	message = strings.TrimRight(strings.ReplaceAll(message, "\x00", ""), "\n") // git allows no NUL
	return object{plumbing.CommitObject, fmt.Appendf(data, "author %s\ncommitter %[1]s\n\n%s\n", signature, message)}
}
