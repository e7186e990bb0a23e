package remote

import (
	"cmp"
	"slices"

	"chathub/chat"
	"chathub/repo"
)

// step is one commit's change to a chat's file.
type step struct {
	time     int64
	old, new file
}

// trace finds a side's steps since the base. If its file is broken, the last sound version takes its place.
func (m *merge) trace(s *side, tip, other hash, base *chat.Chat) error {
	if err := m.readSteps(tip, other); err != nil {
		return err
	}
	if s.steps = m.steps[tip][s.file.path]; s.sound || !s.file.exists() {
		return nil
	}
	s.chat = base
	for _, step := range s.steps {
		// The commit that broke the file replaced its last sound version.
		before, _, err := step.old.read(m.git)
		if err != nil {
			return err
		}
		if after, _, err := step.new.read(m.git); err != nil {
			return err
		} else if before != nil && after == nil {
			s.chat = before
		}
	}
	return nil
}

// onceHad reports whether a side has held just that file since the base.
func (m *merge) onceHad(tip, other hash, f file) (bool, error) {
	err := m.readSteps(tip, other)
	return slices.ContainsFunc(m.steps[tip][f.path], func(s step) bool { return s.old.entry.Hash == f.entry.Hash }), err
}

// readSteps reads the commits that only one side has, oldest first. A merge only repeats what they did.
func (m *merge) readSteps(tip, other hash) error {
	if m.steps[tip] != nil {
		return nil
	}
	ahead, err := m.git.Ahead(tip, other)
	if err != nil {
		return err
	}
	steps := map[string][]step{}
	for _, commit := range ahead {
		c, err := m.git.Commit(commit)
		if err != nil {
			return err
		} else if len(c.Parents) > 1 {
			continue
		}
		changes, err := diff(m.git, firstParent(c), commit)
		if err != nil {
			return err
		}
		for _, change := range changes {
			if path := change.Path; repo.IsChatPath(path) {
				steps[path] = append(steps[path], step{c.Time.Unix(), fileAt(path, change.Old), fileAt(path, change.New)})
			}
		}
	}
	for _, list := range steps {
		slices.SortFunc(list, func(a, b step) int { return cmp.Compare(a.time, b.time) })
	}
	if m.steps == nil {
		m.steps = map[hash]map[string][]step{}
	}
	m.steps[tip] = steps
	return nil
}
