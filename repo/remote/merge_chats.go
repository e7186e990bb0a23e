package remote

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"chathub/chat"
	"chathub/repo/gitstore"
)

// chatKey pairs the edits of two sides. A chat is known by its id, since one export imported twice, or a file moved
// by hand, puts it at two paths. The path that it had at the base tells it from a copy of itself.
type chatKey struct{ id, was string }

// mergeChats deals with the remote's changes to chats, and leaves the rest.
func (m *merge) mergeChats(ctx context.Context) error {
	if m.base == m.ours {
		// Nothing here can pair with a new file, so a new machine reads none of them.
		for path, c := range m.theirChanges {
			if c.Old.Hash.IsZero() {
				m.files[path] = gitstore.Reuse(path, c.New)
				delete(m.theirChanges, path)
			}
		}
	}
	theirs, err := m.edits(m.theirChanges)
	if err != nil {
		return err
	}
	ours, err := m.edits(m.ourChanges)
	if err != nil {
		return err
	}
	if err := m.keepDeletes(ours, theirs); err != nil {
		return err
	}
	for _, key := range slices.SortedFunc(maps.Keys(theirs), func(a, b chatKey) int {
		return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(a.was, b.was))
	}) {
		their := theirs[key]
		our, both := ours[key]
		if !both {
			our = edit{key.id, their.old, their.old}
		}
		if err := cmp.Or(ctx.Err(), m.mergeChat(our, their)); err != nil {
			return err
		}
		delete(m.theirChanges, their.old.path)
		delete(m.theirChanges, their.new.path)
	}
	return nil
}

// keepDeletes deals with a chat that both sides imported since the base, and that one of them then deleted. The
// trees alone would show it as new on the other.
func (m *merge) keepDeletes(ours, theirs map[chatKey]edit) error {
	for key, our := range ours {
		if _, both := theirs[key]; !both && !our.old.exists() {
			if had, err := m.onceHad(m.theirs, m.ours, our.new); err != nil {
				return err
			} else if had {
				m.files[our.new.path] = gitstore.Remove(our.new.path)
			}
		}
	}
	for key, their := range theirs {
		if _, both := ours[key]; !both && !their.old.exists() {
			if had, err := m.onceHad(m.ours, m.theirs, their.new); err != nil {
				return err
			} else if had {
				delete(theirs, key)
				delete(m.theirChanges, their.new.path)
				m.departs = true
			}
		}
	}
	return nil
}

// edits sorts one side's changes by chat.
func (m *merge) edits(side changes) (map[chatKey]edit, error) {
	edits, left := map[chatKey]edit{}, map[string]file{}
	var arrivals []edit
	for _, path := range slices.Sorted(maps.Keys(side)) {
		before, after := fileAt(path, side[path].Old), fileAt(path, side[path].New)
		was, err := m.chatIn(before, "")
		if err != nil {
			return nil, err
		}
		now, err := m.chatIn(after, was)
		switch {
		case err != nil:
			return nil, err
		case was != "" && was == now:
			edits[chatKey{was, path}] = edit{was, before, after}
		case was != "":
			edits[chatKey{was, path}], left[was] = edit{id: was, old: before}, before
		}
		if now != "" && now != was {
			arrivals = append(arrivals, edit{id: now, new: after})
		}
	}
	for _, e := range arrivals {
		e.old = left[e.id]
		delete(left, e.id)
		key := chatKey{e.id, e.old.path}
		if edits[key].new.exists() {
			key.was = e.new.path // a second new copy
		}
		edits[key] = e
	}
	return edits, nil
}

func (m *merge) chatIn(f file, before string) (string, error) {
	data, err := f.chatData(m.git)
	if data == nil {
		return "", err
	}
	return chatID(f.path, data, before), nil
}

// mergeChat settles one chat that the remote changed.
func (m *merge) mergeChat(our, their edit) error {
	path := cmp.Or(our.new.path, their.new.path)
	if our.new.path == our.old.path {
		path = cmp.Or(their.new.path, our.new.path) // only they can have moved it
	}
	content, err := m.combine(our, their)
	if err != nil {
		return err
	}
	if content.Hash != their.new.entry.Hash {
		m.departs = true
	}
	if _, taken := m.files[our.new.path]; our.new.exists() && !taken {
		m.files[our.new.path] = gitstore.Remove(our.new.path)
	}
	if content.Hash.IsZero() {
		return nil
	}
	// Another chat has the path only if an id was changed by hand, and then both are kept.
	content.Path = path
	for n := 2; !m.files[content.Path].Hash.IsZero() || content.Path != our.new.path && !m.ourChanges[content.Path].New.Hash.IsZero(); n++ {
		content.Path = fmt.Sprintf("%s-%d.json", strings.TrimSuffix(path, ".json"), n)
	}
	m.files[content.Path] = content
	return nil
}

// side is one side's chat, as it goes into chat.Merge.
type side struct {
	file  file
	chat  *chat.Chat
	sound bool // chat is what the file holds, rather than an earlier version
	later bool // a later release wrote the file
	steps []step
}

// combine returns the content that a chat is to have, at no path yet. A deleted one has none.
func (m *merge) combine(our, their edit) (gitstore.File, error) {
	take := func(f file) (gitstore.File, error) { return gitstore.Reuse("", f.entry), nil }
	weChanged := our.new.entry.Hash != our.old.entry.Hash
	switch {
	case their.new.entry.Hash == their.old.entry.Hash, their.new.entry.Hash == our.new.entry.Hash:
		return take(our.new)
	case !weChanged && (!their.new.exists() || !their.old.exists()):
		return take(their.new)
	case !their.new.exists(): // a change beats a delete
		return take(our.new)
	}
	b, err := m.readSide(their.new)
	if err != nil {
		return gitstore.File{}, err
	} else if (!weChanged || !our.new.exists()) && (b.sound || b.later) {
		return take(their.new)
	}
	a, err := m.readSide(our.new)
	switch {
	case err != nil:
		return gitstore.File{}, err
	case b.later || a.later && b.sound:
		return gitstore.File{}, fmt.Errorf("cannot sync, as both sides changed %s, which is in the format of a later release: update chathub here", their.new.path)
	case a.later:
		m.warn(their.new.path, "it does not parse")
		return take(our.new)
	}
	base, _, err := their.old.read(m.git)
	if err = cmp.Or(err, m.trace(&a, m.ours, m.theirs, base), m.trace(&b, m.theirs, m.ours, base)); err != nil {
		return gitstore.File{}, err
	}
	if a.chat == nil && b.chat == nil { // there has never been a sound version
		return take(their.new)
	}
	if !b.sound {
		m.warn(their.new.path, "it does not parse, so its last sound version was used")
	}
	if !a.sound && our.new.exists() {
		m.warnings = append(m.warnings, fmt.Sprintf("%q did not parse here, so its last sound version was merged; history keeps the other", our.new.path))
	}
	merged, err := m.mergeLater(base, a, b)
	if err != nil || merged == nil {
		return gitstore.File{}, err
	}
	return encode(merged, a, b)
}

func (m *merge) readSide(f file) (s side, err error) {
	s.chat, s.later, err = f.read(m.git)
	s.file, s.sound = f, s.chat != nil
	return s, err
}

// encode leaves a side's file as it is, plain or laid out by hand, if it says all that the merged chat does.
func encode(merged *chat.Chat, sides ...side) (gitstore.File, error) {
	data, err := chat.Encode(merged)
	for _, s := range sides {
		if err == nil && s.sound {
			if same, _ := chat.Encode(s.chat); bytes.Equal(same, data) {
				return gitstore.Reuse("", s.file.entry), nil
			}
		}
	}
	return gitstore.Put("", data), err
}
