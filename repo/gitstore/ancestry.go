package gitstore

import (
	"slices"
	"sort"
)

// MergeBase returns the newest common ancestor of two commits, or zero if they are unrelated. It is a if a is
// an ancestor of b. The cost is that of the commits since then.
func (s *Store) MergeBase(a, b Hash) (Hash, error) {
	bases, err := s.MergeBases(a, b)
	if len(bases) == 0 {
		return Hash{}, err
	}
	return bases[0], err
}

// MergeBases returns the common ancestors that are not ancestors of another one, newest first.
func (s *Store) MergeBases(a, b Hash) ([]Hash, error) {
	if a.IsZero() || b.IsZero() {
		return nil, nil
	}
	p, err := s.paint(a, b)
	if err != nil {
		return nil, err
	}
	// Dates that tie or run backwards can make the walk meet an ancestor of a base before the base.
	var bases []Hash
	for _, base := range p.common {
		redundant := p.marks[base]&belowCommon != 0
		for _, other := range p.common {
			if !redundant && other != base {
				q, err := s.paint(base, other)
				if err != nil {
					return nil, err
				}
				redundant = q.marks[base]&fromB != 0
			}
		}
		if !redundant {
			bases = append(bases, base)
		}
	}
	return bases, nil
}

// Ahead returns the commits that a has and b lacks, in no order.
func (s *Store) Ahead(a, b Hash) ([]Hash, error) {
	p, err := s.paint(a, b)
	var ahead []Hash
	for h, mark := range p.marks {
		if mark == fromA {
			ahead = append(ahead, h)
		}
	}
	return ahead, err
}

type mark byte

const (
	fromA mark = 1 << iota
	fromB
	belowCommon
)

// painting marks commits with the tips that reach them, newest first, until only shared history is left.
type painting struct {
	marks  map[Hash]mark
	queue  []Commit // the next is last
	common []Hash
}

func (s *Store) paint(a, b Hash) (*painting, error) {
	p := &painting{marks: map[Hash]mark{}}
	reach := func(h Hash, m mark) error {
		if h.IsZero() || p.marks[h]&m == m {
			return nil
		}
		p.marks[h] |= m
		c, err := s.Commit(h)
		// Among equal dates the walk is breadth first, so that neither side runs far ahead.
		at := sort.Search(len(p.queue), func(i int) bool { return !p.queue[i].Time.Before(c.Time) })
		p.queue = slices.Insert(p.queue, at, c)
		return err
	}
	if err := reach(a, fromA); err != nil {
		return p, err
	}
	if err := reach(b, fromB); err != nil {
		return p, err
	}
	for slices.ContainsFunc(p.queue, func(c Commit) bool { return p.marks[c.Hash]&belowCommon == 0 }) {
		c := p.queue[len(p.queue)-1]
		p.queue = p.queue[:len(p.queue)-1]
		m := p.marks[c.Hash]
		if m == fromA|fromB {
			if !slices.Contains(p.common, c.Hash) {
				p.common = append(p.common, c.Hash)
			}
			m |= belowCommon
		}
		for _, parent := range c.Parents {
			if err := reach(parent, m); err != nil {
				return p, err
			}
		}
	}
	return p, nil
}
